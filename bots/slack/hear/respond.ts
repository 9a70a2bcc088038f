import { z } from "zod";
import type { Card } from "../../cards/card.ts";
import { type Chat, ChatError } from "../../conversation/chat.ts";
import { asWritten, content } from "../chat.ts";
import { chatError } from "../errors.ts";
import { requestTimeoutMs } from "../options.ts";

/** Where a person acted. A form carries this, because Slack tells its submission nothing of the kind. */
export const Origin = z.object({
  place: z.object({ channel: z.string(), thread: z.string().nullable() }),
  responseUrl: z.url(),
});
export type Origin = z.infer<typeof Origin>;

/** A response URL reaches channels that the bot has not joined, but not threads, and only 5 times in 30 minutes. */
export async function respond(chat: Chat, { place, responseUrl }: Origin, user: string, card: Card): Promise<void> {
  if (place.thread === null && (await sendTo(responseUrl, card))) return;
  await chat.whisper(place, user, card);
}

async function sendTo(responseUrl: string, card: Card): Promise<boolean> {
  try {
    const response = await fetch(responseUrl, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ response_type: "ephemeral", replace_original: false, ...content(card), ...asWritten }),
      redirect: "manual",
      signal: AbortSignal.timeout(requestTimeoutMs),
    });
    await response.body?.cancel();
    if (response.status >= 500) throw new ChatError("uncertain", `Slack answered with status ${response.status}`);
    return response.ok;
  } catch (error) {
    throw chatError(error);
  }
}
