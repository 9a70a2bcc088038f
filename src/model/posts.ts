import { z } from "zod";
import type { ChatService } from "../../config/settings.ts";

/** The chat message that shows a card. */
export const Post = z.object({
  channel: z.string(),
  thread: z.string().nullable(),
  id: z.string(),
  /** By the chat service's clock. */
  at: z.number(),
});
export type Post = z.infer<typeof Post>;

/** How far the chat has followed the log. Cards are known by their key, such as `item/1`. */
export interface ChatProgress {
  /** The last version that changed anything but this record. */
  changedAt: number;
  /** The last version that every card shows. */
  shownAt: number;
  /** When a post began whose result is not known. It may have landed, so it is looked for before any other. */
  begun: Record<string, number>;
  /** The digest is null until the card has its reactions and attachments too. */
  posts: Record<string, Post & { digest: string | null }>;
}

export const chatEvents = [
  z.object({ type: z.literal("PostBegun"), card: z.string() }),
  z.object({ type: z.literal("PostLanded"), card: z.string(), post: Post }),
  z.object({ type: z.literal("PostShown"), card: z.string(), digest: z.string() }),
  z.object({ type: z.literal("PostLost"), card: z.string() }),
  z.object({ type: z.literal("ChatCaughtUp"), upTo: z.number() }),
] as const;
export type ChatEvent = z.infer<(typeof chatEvents)[number]>;

/** Names one message on one service. */
export function messageKey(service: ChatService, { channel, id }: { channel: string; id: string }): string {
  return `${service}/${channel}/${id}`;
}

/** Hidden metadata on a posted card, so that the campaign and card can be read from the message. */
export function markerFor(campaign: string, card: string): string {
  return `${campaign}/${card}`;
}

export function readMarker(marker: string): { campaign: string; card: string } | null {
  const [, campaign, card] = /^([\w-]+)\/([\w/]+)$/.exec(marker) ?? [];
  return campaign && card ? { campaign, card } : null;
}

/** Discord's ids are all digits, and Slack's never are. */
export function serviceOfChannel(channel: string): ChatService {
  return /^\d+$/.test(channel) ? "discord" : "slack";
}
