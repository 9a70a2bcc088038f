import type { webApi } from "@slack/bolt";
import { z } from "zod";
import type { ChatHistory } from "../conversation/chat.ts";
import type { Api } from "./client/api.ts";
import { download } from "./client/download.ts";
import { Message, millisecondsOf, timestampOf } from "./client/messages.ts";
import type { SlackOptions } from "./client/options.ts";
import type { Identity } from "./client/tokens.ts";
import { incomingMessage } from "./incoming/message.ts";

/** The most that Slack recommends asking for. */
const limit = 200;

const Page = z.object({
  messages: z.array(Message),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});
const Reacted = z.object({
  message: z.object({ reactions: z.array(z.object({ name: z.string(), users: z.array(z.string()) })).default([]) }),
});
const Linked = z.object({ permalink: z.url() });

export function slackHistory({ call, self, isBot }: Api, options: SlackOptions): ChatHistory {
  return {
    movedThreads: (channel, rootsSince, since, page) =>
      call(async (client) => {
        const bot = await self();
        const range = { oldest: timestampOf(rootsSince), inclusive: true, limit, cursor: page ?? undefined };
        const { messages, next } = pageOf(await client.conversations.history({ channel, ...range }));
        const moved = messages.filter(({ latest_reply: latest }) => latest && millisecondsOf(latest) > since);
        return { found: moved.filter((root) => mayBeOurs(root, bot)).map(({ ts }) => ts), next };
      }),

    replies: ({ channel, thread }, since, page) =>
      call(async (client) => {
        if (thread === null) return { found: [], next: null };
        const bot = await self();
        const range = { oldest: timestampOf(since), limit, cursor: page ?? undefined };
        const { messages, next } = pageOf(await client.conversations.replies({ channel, ts: thread, ...range }));
        const incoming = messages.flatMap((message) => incomingMessage(channel, message, bot) ?? []);
        return { found: incoming.filter(({ id, at }) => id !== thread && at > since), next };
      }),

    async reactionsOn({ channel, id }) {
      // Without `full`, Slack names only some of the people behind each reaction.
      const { message } = await call(async (client) =>
        Reacted.parse(await client.reactions.get({ channel, timestamp: id, full: true })),
      );
      const reactions = message.reactions.flatMap(({ name, users }) => users.map((user) => ({ user, emoji: name })));
      const byBot = await Promise.all(reactions.map(({ user }) => isBot(user)));
      return reactions.filter((_, index) => !byBot[index]);
    },

    download: (file) => download(file, options),

    linkTo: ({ channel, id }) =>
      call(async (client) => Linked.parse(await client.chat.getPermalink({ channel, message_ts: id })).permalink),
  };
}

function pageOf(answer: webApi.WebAPICallResult): { messages: Message[]; next: string | null } {
  const { messages, response_metadata } = Page.parse(answer);
  return { messages, next: response_metadata?.next_cursor || null };
}

/** A deleted root no longer names its author, but its thread remains. */
function mayBeOurs(root: Message, self: Identity): boolean {
  return root.bot_id === self.bot_id || root.subtype === "tombstone";
}
