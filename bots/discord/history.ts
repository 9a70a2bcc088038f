import { MessageFlags, messageLink, Routes } from "discord.js";
import { z } from "zod";
import type { ChatHistory, IncomingMessage } from "../conversation/chat.ts";
import type { Api } from "./client/api.ts";
import { download } from "./client/download.ts";
import {
  Author,
  byAge,
  idBefore,
  type Message,
  messageAt,
  nextAfter,
  pageAfter,
  pageSize,
  timeOf,
} from "./client/messages.ts";
import type { DiscordOptions } from "./client/options.ts";
import { incomingMessage, rootRepliedTo } from "./incoming/message.ts";

const Authors = z.array(Author);

export function discordHistory(api: Api, options: DiscordOptions): ChatHistory {
  const { rest, call, self } = api;

  async function peopleWhoReacted({ channel_id, id }: Message, emoji: string): Promise<string[]> {
    const users: z.infer<typeof Authors> = [];
    for (let after: string | undefined = "0"; after !== undefined; ) {
      const query = new URLSearchParams({ after, limit: String(pageSize) });
      const page = Authors.parse(await rest.get(Routes.channelMessageReaction(channel_id, id, emoji), { query }));
      users.push(...page);
      after = page.at(pageSize - 1)?.id;
    }
    return users.filter(({ bot }) => !bot).map((user) => user.id);
  }

  return {
    download: (file) => download(file, options),

    movedThreads: (channel, rootsSince, since, page) =>
      call(async () => {
        const bot = await self();
        const messages = await pageAfter(api, { channel, thread: null }, page ?? idBefore(rootsSince));
        const roots = messages.flatMap((message) => {
          if (message.author.id === bot.user.id) return threadMoved(message, since) ? [message.id] : [];
          const root = rootRepliedTo(message, bot);
          return root && timeOf(root) >= rootsSince && timeOf(message.id) > since ? [root] : [];
        });
        return { found: [...new Set(roots)], next: nextAfter(messages) };
      }),

    // The thread's own messages and the channel's native replies to its root are read side by side.
    replies: (place, since, page) =>
      call(async () => {
        const bot = await self();
        const after = page ?? idBefore(Math.max(since + 1, timeOf(place.thread ?? "0")));
        const inThread = await pageAfter(api, place, after);
        const inChannel = await pageAfter(api, { channel: place.channel, thread: null }, after);
        // Stop at the end of a full page, since the next page may hold earlier messages than the other source's.
        const [cutoff] = [inThread, inChannel].flatMap((each) => each.slice(pageSize - 1)).sort(byAge);
        const messages = [...inThread, ...inChannel.filter((message) => rootRepliedTo(message, bot) === place.thread)];

        const found: IncomingMessage[] = [];
        for (const message of messages.filter((each) => !cutoff || byAge(each, cutoff) <= 0).sort(byAge)) {
          const reply = await incomingMessage(message, api, options);
          if (reply) found.push(reply);
        }
        return { found, next: cutoff?.id ?? null };
      }),

    reactionsOn: (ref) =>
      call(async () => {
        const message = await messageAt(api, ref);
        if (!message) return [];
        const found: { user: string; emoji: string }[] = [];
        for (const { emoji, count, me } of message.reactions) {
          if (emoji.id || !emoji.name || (me && count === 1)) continue;
          for (const user of await peopleWhoReacted(message, emoji.name)) found.push({ user, emoji: emoji.name });
        }
        return found;
      }),

    linkTo: (ref) =>
      call(async () => {
        const { guild_id = "@me" } = await api.channel(ref.channel);
        const where = ref.thread === null ? ref.channel : ((await messageAt(api, ref))?.channel_id ?? ref.thread);
        return messageLink(where, ref.id, guild_id);
      }),
  };
}

function threadMoved({ flags, thread }: Message, since: number): boolean {
  if (!thread) return (flags & MessageFlags.HasThread) !== 0;
  return timeOf(thread.last_message_id ?? "0") > since;
}
