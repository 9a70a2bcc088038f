import { RESTJSONErrorCodes as Code, Routes } from "discord.js";
import type { Card } from "../../cards/card.ts";
import type { Chat, Place } from "../../conversation/chat.ts";
import { type Api, Channel } from "../client/api.ts";
import { hasCode } from "../client/errors.ts";
import { markerIn } from "../client/marker.ts";
import { messageBody } from "../render/card.ts";

const dmsClosed = [Code.CannotSendMessagesToThisUser, Code.CannotSendMessagesToThisUserDueToHavingNoMutualGuilds];

export async function direct({ rest }: Api, user: string, card: Card, marker?: string): Promise<void> {
  const { id } = Channel.parse(await rest.post(Routes.userChannels(), { body: { recipient_id: user } }));
  await rest.post(Routes.channelMessages(id), { body: messageBody(card, marker) });
}

/** Discord allows an ephemeral message only in answer to an interaction, so this sends a direct message. */
export async function postEphemeral(
  api: Api,
  post: Chat["post"],
  place: Place,
  user: string,
  card: Card,
): Promise<void> {
  try {
    await direct(api, user, card, ephemeralMarker(place));
  } catch (error) {
    if (!hasCode(error, ...dmsClosed)) throw error;
    const summary = "I have a private note about what you just sent, but your direct messages are closed to me.";
    const spans = [{ mention: user }, ` ${summary} Allow them in this server's Privacy Settings.`];
    await post(place, { summary, parts: [{ kind: "text", spans }] }, "");
  }
}

/** A button on an ephemeral note acts in the place that the note is about. */
export function ephemeralMarker({ channel, thread }: Place): string {
  return `#${channel}.${thread ?? ""}`;
}

export function placeInMarker(content: string): Place | null {
  const [, channel, thread] = /^#(\d+)\.(\d*)$/.exec(markerIn(content) ?? "") ?? [];
  return channel ? { channel, thread: thread || null } : null;
}
