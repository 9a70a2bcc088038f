import { setTimeout as sleep } from "node:timers/promises";
import { Routes } from "discord.js";
import { z } from "zod";
import { InputError } from "../../lib/errors/input-error.ts";
import type { Connection } from "../conversation/transport.ts";
import type { Api } from "./client/api.ts";
import { checkApplication, checkServers } from "./client/application.ts";
import { chatError, tokenRefused } from "./client/errors.ts";
import type { DiscordOptions } from "./client/options.ts";
import { type GatewayHandlers, runSession } from "./gateway.ts";
import { slashCommand } from "./incoming/command.ts";

const Gateway = z.object({
  session_start_limit: z.object({ total: z.number(), remaining: z.number(), reset_after: z.number() }),
});

/** Discord allows one login every five seconds. */
const firstWaitMs = 5000;
const maxWaitMs = 5 * 60_000;
const reconnecting = "The connection to Discord dropped. Kapso is reconnecting.";

/** Runs one gateway session after another, backing off after each that was short. */
export function stayConnected(
  api: Api,
  options: DiscordOptions,
  handlers: Omit<GatewayHandlers, "dropped">,
): Connection {
  const { log } = options;
  const stopping = new AbortController();
  const { signal } = stopping;
  let problem: string | null = "Connecting to Discord";
  let hasConnected = false;

  async function prepare(): Promise<void> {
    const self = await api.call(api.self);
    checkApplication(self);
    await api.call(() => api.rest.post(Routes.applicationCommands(self.application.id), { body: slashCommand() }));
    const servers = await api.call(() => checkServers(api));
    if (servers.problem) log.warn(servers.problem);
  }

  async function waitForLoginQuota(): Promise<void> {
    const { session_start_limit: logins } = Gateway.parse(await api.call(() => api.rest.get(Routes.gatewayBot())));
    const waitMs = loginWaitMs(logins);
    if (waitMs === 0) return;
    problem =
      `The bot has used ${logins.total - logins.remaining} of Discord's ${logins.total} logins a day, ` +
      `so Kapso waits ${Math.ceil(waitMs / 1000)} s before the next. Check whether the hub keeps restarting.`;
    log.warn(problem);
    await sleep(waitMs, null, { signal });
  }

  async function run(onConnected: () => void): Promise<void> {
    const opened = (): void => {
      hasConnected = true;
      problem = null;
      log.info("Connected to Discord");
      onConnected();
      handlers.opened();
    };
    const dropped = (): void => {
      problem ??= reconnecting;
    };

    for (let wait = firstWaitMs; !signal.aborted; wait = Math.min(wait * 2, maxWaitMs)) {
      const began = Date.now();
      try {
        if (!hasConnected) await prepare();
        await waitForLoginQuota();
        await runSession(options, { event: handlers.event, opened, dropped }, signal);
        dropped();
      } catch (error) {
        problem = chatError(error).message;
        if (!hasConnected && (error instanceof InputError || api.isRefused())) throw new InputError(problem);
        if (!signal.aborted) log.error(problem);
        if (problem === tokenRefused) return;
      }
      if (Date.now() - began > maxWaitMs) wait = firstWaitMs;
      await sleep(wait, null, { signal }).catch(() => {});
    }
  }

  let running: Promise<void>;
  return {
    started: new Promise((resolve, reject) => {
      running = run(resolve).then(resolve, reject);
    }),
    problem: () => (api.isRefused() ? tokenRefused : problem),
    async stop() {
      stopping.abort();
      await running;
    },
  };
}

/**
 * Discord resets the token of a bot that uses all of a day's logins. A hub in a crash loop remembers nothing, but
 * Discord keeps the count. The first tenth are free, the last tenth are never used, and the rest are spread out.
 */
function loginWaitMs({ total, remaining, reset_after }: z.infer<typeof Gateway>["session_start_limit"]): number {
  const tenth = total / 10;
  return remaining > total - tenth ? 0 : Math.ceil(reset_after / Math.max(remaining - tenth, 1));
}
