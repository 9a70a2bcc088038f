import { RESTJSONErrorCodes as Code, type RequestData, Routes } from "discord.js";
import { LRUCache } from "lru-cache";
import { type Attachment, type Chat, ChatError, type Place, type Posted } from "../conversation/chat.ts";
import { type Api, channelOf } from "./client/api.ts";
import { nullOn } from "./client/errors.ts";
import { Message, markerOn, messageAt, messagesIn, posted } from "./client/messages.ts";
import type { DiscordOptions } from "./client/options.ts";
import { rolesOf, whyCannotPost } from "./client/roles.ts";
import { requestIn, startThread } from "./client/threads.ts";
import { direct, postEphemeral } from "./incoming/ephemeral.ts";
import { incomingMessage } from "./incoming/message.ts";
import { fits, messageBody } from "./render/card.ts";

export function discordChat(api: Api, options: DiscordOptions): Chat {
  const { rest, call, self } = api;
  /** By message id, to name the thread that may be started under it. */
  const summaries = new LRUCache<string, string>({ max: 1000 });

  async function send(place: Place, request: RequestData): Promise<Posted> {
    await startThread(api, place, summaries.get(place.thread ?? ""));
    const sent = await requestIn(api, place, () => rest.post(Routes.channelMessages(channelOf(place)), request));
    return posted(place, Message.parse(sent).id);
  }

  async function attach(place: Place, file: Attachment): Promise<void> {
    // Discord would replace other characters, and the file would not be recognised next time.
    const name = file.name.replace(/[^\w.-]+/g, "_");
    const { user } = await self();
    // A thread is searched whole. A channel can go back years, so only its last day is.
    const since = place.thread === null ? Date.now() - 24 * 3600_000 : 0;
    for await (const { author, attachments } of messagesIn(api, place, since)) {
      if (author.id === user.id && attachments.some(({ filename }) => filename === name)) return;
    }
    await send(place, { body: { allowed_mentions: { parse: [] } }, files: [{ name, data: file.content }] });
  }

  const post: Chat["post"] = (place, card, marker) =>
    call(async () => {
      const message = await send(place, { body: messageBody(card, marker) });
      if (place.thread === null) summaries.set(message.id, card.summary);
      return message;
    });

  return {
    service: "discord",
    fits,
    post,
    attach: (place, file) => call(() => attach(place, file)),
    postEphemeral: (place, user, card) => call(() => postEphemeral(api, post, place, user, card)),
    groupsOf: (user, roles) => call(() => rolesOf(api, user, roles)),
    direct: (user, card) => call(() => direct(api, user, card)),

    canPost: (channel) =>
      call(async () => {
        const reason = await whyCannotPost(api, channel);
        if (reason) options.log.warn({ channel }, `The Discord bot cannot work in this channel: ${reason}`);
        return reason === null;
      }),

    edit: (ref, card, marker) =>
      call(async () => {
        const route = Routes.channelMessage(channelOf(ref), ref.id);
        await requestIn(api, ref, () => rest.patch(route, { body: messageBody(card, marker) }));
      }),

    remove: (ref) =>
      call(async () => {
        const route = Routes.channelMessage(channelOf(ref), ref.id);
        await requestIn(api, ref, () => rest.delete(route).catch(nullOn(Code.UnknownMessage)));
      }),

    find: (place, marker, since) =>
      call(async () => {
        const bot = await self();
        const found: Posted[] = [];
        for await (const message of messagesIn(api, place, since)) {
          if (markerOn(message, bot) === marker) found.push(posted(place, message.id));
        }
        return found;
      }),

    markerOf: (ref) =>
      call(async () => {
        const message = await messageAt(api, ref);
        return message && markerOn(message, await self());
      }),

    read: (ref) =>
      call(async () => {
        const message = await messageAt(api, ref);
        return message && incomingMessage(message, api, options);
      }),

    react: (ref, emoji) =>
      call(async () => {
        const message = await messageAt(api, ref);
        if (!message) throw new ChatError("message_gone", "The Discord message was deleted");
        const route = Routes.channelMessageOwnReaction(message.channel_id, ref.id, emoji);
        await requestIn(api, ref, () => rest.put(route));
      }),
  };
}
