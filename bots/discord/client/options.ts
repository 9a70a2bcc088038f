import type { RESTOptions } from "discord.js";
import type { Logger } from "pino";

export interface DiscordOptions {
  token: string;
  /** Such as `https://discord.com/api`. */
  apiUrl?: string | null;
  log: Logger;
}

/** A shorter rate-limit wait, as between reactions, is waited out instead of failing the job. */
const maxPauseMs = 500;

export function restOptions({ apiUrl }: DiscordOptions): Partial<RESTOptions> {
  return {
    ...(apiUrl ? { api: apiUrl.replace(/(\/v\d+)?\/*$/, "") } : {}),
    // Bolt and discord.js load different undicis that share one global dispatcher. Through it, an upload crashes.
    makeRequest: fetch as RESTOptions["makeRequest"],
    // The library's retries would post twice after a lost response.
    retries: 0,
    rejectOnRateLimit: ({ retryAfter, timeToReset }) => Math.max(retryAfter, timeToReset) > maxPauseMs,
  };
}
