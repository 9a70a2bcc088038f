import { RESTJSONErrorCodes as Code, DiscordAPIError, RateLimitError } from "discord.js";
import { InputError } from "../../../lib/errors/input-error.ts";
import { ChatError } from "../../conversation/chat.ts";
import { noClearAnswer } from "../../conversation/transport.ts";
import { permissionNames, requiredPermissions } from "./permissions.ts";

export const tokenRefused =
  "Discord refuses DISCORD_TOKEN. Choose Reset Token on the application's Bot page, and set the new one.";

const kinds = new Map<unknown, ChatError["kind"]>([
  [Code.UnknownMessage, "message_gone"],
  [Code.ThreadLocked, "thread_gone"],
  [Code.UnknownChannel, "channel_gone"],
  [Code.UnknownGuild, "channel_gone"],
  [Code.MissingAccess, "channel_gone"],
]);

/** Classifies whatever discord.js threw by what the caller should do about it. */
export function chatError(error: unknown): ChatError {
  if (error instanceof ChatError) return error;
  if (error instanceof InputError) return new ChatError("refused", error.message);
  if (error instanceof RateLimitError) {
    const waitMs = Math.ceil(Math.max(error.retryAfter, error.timeToReset));
    return new ChatError("rate_limited", `Discord asks for a wait of ${Math.ceil(waitMs / 1000)} s`, waitMs);
  }
  if (hasCode(error, Code.MissingPermissions)) {
    return new ChatError(
      "refused",
      `The Discord bot lacks a permission there. It needs ${permissionNames(requiredPermissions)}.`,
    );
  }
  if (error instanceof DiscordAPIError) {
    return new ChatError(kinds.get(error.code) ?? "refused", `Discord answered: ${error.message} (${error.code})`);
  }
  return noClearAnswer("Discord", error);
}

export function hasCode(error: unknown, ...codes: Code[]): boolean {
  return error instanceof DiscordAPIError && codes.some((code) => code === error.code);
}

/** For `catch`: these codes give null, and any other error is rethrown. */
export function nullOn(...codes: Code[]): (error: unknown) => null {
  return (error) => {
    if (hasCode(error, ...codes)) return null;
    throw error;
  };
}
