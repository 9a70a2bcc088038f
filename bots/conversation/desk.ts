import type { Logger } from "pino";
import { InputError } from "../../config/input-error.ts";
import type { Settings } from "../../config/settings.ts";
import type { Caller } from "../../src/people/rights.ts";
import type { Campaigns } from "../../src/service/campaigns.ts";
import type { Log } from "../../src/service/ports.ts";
import type { Service } from "../../src/service/service.ts";
import { saying } from "../cards/plain.ts";
import type { Chat, Interaction } from "./chat.ts";

/** What the conversation works with, on one chat service. */
export interface Desk extends Pick<Log, "markerAt" | "once"> {
  chat: Chat;
  /** For what people do. */
  service: Service;
  /** For the bot's own reading and book-keeping. */
  campaigns: Campaigns;
  settings(): Settings;
  log: Logger;
}

/** How long "only once" is remembered. It outlasts any service's repeats. */
export const rememberMs = 30 * 24 * 3600_000;

export function callerFor({ chat }: Desk, user: string): Caller {
  return { door: chat.service, user };
}

/** A command or a button is never delivered again, so whatever goes wrong is told to the person at once. */
export async function answering(
  desk: Desk,
  to: Pick<Interaction, "respond">,
  work: () => Promise<unknown>,
): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof InputError) return to.respond(saying(error.message));
    desk.log.error({ err: error }, "A chat command failed");
    await to.respond(saying("Something went wrong on Kapso's side, and its log has the cause. Check `/kapso status`."));
  }
}
