import { z } from "zod";
import type { Actor } from "../people/actor.ts";

/** What an agent writes to ask for something that only a person can give. */
export const Need = z.object({
  key: z.string(),
  hit: z.string(),
  tried: z.string(),
  fix: z.string(),
  nextSteps: z.string(),
});
export type Need = z.infer<typeof Need>;

const RequestContent = Need.extend({
  kind: z.literal("request"),
  /** The earlier request for the same key, when the agent is still blocked. */
  previous: z.number().nullable(),
});

export const ItemContent = z.discriminatedUnion("kind", [RequestContent]);
export type ItemContent = z.infer<typeof ItemContent>;

export const SettledState = z.enum(["answered", "declined", "closed"]);
export type SettledState = z.infer<typeof SettledState>;

interface Tracking {
  /** From 1, within its campaign. */
  number: number;
  session: number | null;
  state: "open" | SettledState;
  openedAt: number;
  /** Whether its card calls on the owner. */
  mentionsOwner: boolean;
  settledBy: Actor | null;
}

export type Item = ItemContent & Tracking;
export type Request = Extract<Item, { kind: "request" }>;

/** What a person is told will come of their message. */
export const Receipt = z.object({
  next: z.enum(["other_items", "resume", "resume_after_close", "next_turn", "next_session", "held"]),
  stillOpen: z.array(z.number()),
  /** Who settled the item, when it was someone else. */
  first: z.string().nullable(),
});
export type Receipt = z.infer<typeof Receipt>;

/** Something that a person told the agent: the reply to an item, or an addition to it. */
export interface Message {
  /** From 1, within its campaign. */
  number: number;
  item: number | null;
  text: string;
  by: Actor;
  /** The chat message that it came from, so that an edit finds it. */
  origin: string | null;
  receipt: Receipt;
  /** Sessions with a run that was given it, and so may have acted on it. */
  handedTo: number[];
  /** Sessions whose saved conversation holds it. */
  heardBy: number[];
  editedTooLate: boolean;
}
