import { webApi } from "@slack/bolt";
import { ChatError } from "../../conversation/chat.ts";
import { noClearAnswer } from "../../conversation/transport.ts";

const kinds = new Map<string, ChatError["kind"]>([
  ["ratelimited", "rate_limited"],
  ["rate_limited", "rate_limited"],
  ["message_not_found", "message_gone"],
  ["thread_not_found", "thread_gone"],
  ["cannot_reply_to_message", "thread_gone"],
  ["thread_locked", "thread_gone"],
  ["restricted_action_thread_locked", "thread_gone"],
  ["channel_not_found", "channel_gone"],
  ["not_in_channel", "channel_gone"],
  ["is_archived", "channel_gone"],
  ["internal_error", "uncertain"],
  ["fatal_error", "uncertain"],
  ["service_unavailable", "uncertain"],
  ["request_timeout", "uncertain"],
]);

const tokenFaults = [
  "invalid_auth",
  "not_authed",
  "token_revoked",
  "token_expired",
  "account_inactive",
  "not_allowed_token_type",
];

/** Classifies whatever the SDK threw by what the caller should do about it. */
export function chatError(error: unknown): ChatError {
  if (error instanceof ChatError) return error;
  if (error instanceof webApi.WebAPIRateLimitedError) {
    return new ChatError("rate_limited", `Slack asks for a wait of ${error.retryAfter} s`, error.retryAfter * 1000);
  }
  const code = codeOf(error);
  if (code !== null) return new ChatError(kinds.get(code) ?? "refused", `Slack answered ${code}`);
  return noClearAnswer("Slack", error);
}

/** Slack's error code. The SDK puts a body that is not JSON, such as a proxy's page, in the same field. */
export function codeOf(error: unknown): string | null {
  return error instanceof webApi.WebAPIPlatformError && /^\w+$/.test(error.data.error) ? error.data.error : null;
}

export function isTokenFault(error: unknown): boolean {
  return tokenFaults.includes(codeOf(error) ?? "");
}

/** For `catch`: these codes give null, and any other error is rethrown. */
export function nullOn(...codes: string[]): (error: unknown) => null {
  return (error) => {
    if (codes.includes(codeOf(error) ?? "")) return null;
    throw error;
  };
}
