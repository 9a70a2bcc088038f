import { ChannelType, RESTJSONErrorCodes as Code, type RequestData, Routes } from "discord.js";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { type Attachment, type Chat, ChatError, type Place, type Posted } from "../conversation/chat.ts";
import { type Api, Channel, channelOf, Roles } from "./api.ts";
import { nullOn } from "./errors.ts";
import { heard } from "./hear/heard.ts";
import { Message, markerOn, messageAt, messagesIn, posted } from "./messages.ts";
import type { DiscordOptions } from "./options.ts";
import { grantedIn, lacking } from "./permissions.ts";
import { fits, messageBody } from "./render/card.ts";
import { startThread, within } from "./threads.ts";
import { direct, whisper } from "./whisper.ts";

const Member = z.object({ roles: z.array(z.string()) });
const takesThreads = [ChannelType.GuildText, ChannelType.GuildAnnouncement];

export function discordChat(api: Api, options: DiscordOptions): Chat {
  const { rest, call, self } = api;
  /** By message id, to name the thread that may be started under it. */
  const summaries = new LRUCache<string, string>({ max: 1000 });

  async function send(place: Place, request: RequestData): Promise<Posted> {
    await startThread(api, place, summaries.get(place.thread ?? ""));
    const sent = await within(api, place, () => rest.post(Routes.channelMessages(channelOf(place)), request));
    return posted(place, Message.parse(sent).id);
  }

  async function attach(place: Place, file: Attachment): Promise<void> {
    // Discord would respell other characters, and the file would not be recognised next time.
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
    whisper: (place, user, card) => call(() => whisper(api, post, place, user, card)),
    direct: (user, card) => call(() => direct(api, user, card)),

    canPost: (channel) =>
      call(async () => {
        const obstacle = await obstacleIn(api, channel);
        if (obstacle) options.log.warn({ channel }, `The Discord bot cannot work in this channel: ${obstacle}`);
        return obstacle === null;
      }),

    edit: (ref, card, marker) =>
      call(async () => {
        const route = Routes.channelMessage(channelOf(ref), ref.id);
        await within(api, ref, () => rest.patch(route, { body: messageBody(card, marker) }));
      }),

    remove: (ref) =>
      call(async () => {
        const route = Routes.channelMessage(channelOf(ref), ref.id);
        await within(api, ref, () => rest.delete(route).catch(nullOn(Code.UnknownMessage)));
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
        return message && heard(message, api, options);
      }),

    react: (ref, emoji) =>
      call(async () => {
        const message = await messageAt(api, ref);
        if (!message) throw new ChatError("message_gone", "The Discord message was deleted");
        const route = Routes.channelMessageOwnReaction(message.channel_id, ref.id, emoji);
        await within(api, ref, () => rest.put(route));
      }),
  };
}

/** Asked afresh each time, since someone may just have granted what was missing. */
async function obstacleIn({ rest, self }: Api, id: string): Promise<string | null> {
  const found = await rest.get(Routes.channel(id)).catch(nullOn(Code.UnknownChannel, Code.MissingAccess));
  if (!found) return "it does not exist, or the bot lacks View Channel";
  const { type, guild_id: guild, permission_overwrites } = Channel.parse(found);
  if (!guild || !takesThreads.includes(type)) return "it is not a server's text channel";

  const { user } = await self();
  const held = [guild, ...Member.parse(await rest.get(Routes.guildMember(guild, user.id))).roles];
  const roles = Roles.parse(await rest.get(Routes.guildRoles(guild))).filter((role) => held.includes(role.id));
  const missing = lacking(grantedIn(permission_overwrites, { everyone: guild, user: user.id, roles }));
  return missing && `it lacks ${missing}`;
}
