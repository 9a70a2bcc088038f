import { setTimeout as sleep } from "node:timers/promises";
import { Client, Events, GatewayCloseCodes, GatewayIntentBits, Options, SimpleShardingStrategy } from "discord.js";
import { InputError } from "../../lib/errors/input-error.ts";
import { intentMissing } from "./client/application.ts";
import { tokenRefused } from "./client/errors.ts";
import { type DiscordOptions, restOptions } from "./client/options.ts";

export interface GatewayHandlers {
  /** Events come raw: discord.js drops its own for a message or a thread that it has not cached. */
  event(name: string, payload: unknown): void;
  opened(): void;
  dropped(): void;
}

const intents = [
  GatewayIntentBits.Guilds,
  GatewayIntentBits.GuildMessages,
  GatewayIntentBits.GuildMessageReactions,
  GatewayIntentBits.MessageContent,
];

const refusals = new Map([
  [GatewayCloseCodes.AuthenticationFailed, tokenRefused],
  [GatewayCloseCodes.DisallowedIntents, intentMissing],
]);

/** A silent socket would hold up a shutdown for 30 seconds. */
const maxCloseMs = 1000;

/**
 * Logs in once, and lasts as long as that session. discord.js resumes it after a dropped or silent socket. It would
 * also log in again without limit, so a second login ends the session instead.
 */
export async function runSession(
  options: DiscordOptions,
  handlers: GatewayHandlers,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  let isOver = false;
  let logins = 0;
  let end: (fault?: unknown) => void = () => {};
  const ended = new Promise<void>((resolve, reject) => {
    end = (fault) => {
      isOver = true;
      return fault ? reject(fault) : resolve();
    };
  });
  const forever = new Promise<never>(() => {});

  const client = new Client({
    intents,
    rest: restOptions(options),
    makeCache: Options.cacheWithLimits({ MessageManager: 0 }),
    ws: {
      buildIdentifyThrottler: () => ({
        async waitForIdentify() {
          if (logins++ > 0) end();
          if (isOver) await forever;
        },
      }),
      buildStrategy(manager) {
        // A client that is destroyed between two sockets opens the next anyway. It asks for its session first.
        const { retrieveSessionInfo } = manager.options;
        manager.options.retrieveSessionInfo = (shard) => (isOver ? forever : retrieveSessionInfo(shard));
        return new SimpleShardingStrategy(manager);
      },
    },
  });

  client.on(Events.Raw, ({ t: name, d: payload }: { t: string; d: unknown }) => {
    if (isOver) return;
    if (name === "READY" || name === "RESUMED") handlers.opened();
    else handlers.event(name, payload);
  });
  client.on(Events.ShardReconnecting, () => isOver || handlers.dropped());
  client.on(Events.ShardDisconnect, ({ code }) =>
    end(new InputError(refusals.get(code) ?? `Discord closed the connection for good (${GatewayCloseCodes[code]}).`)),
  );
  client.on(Events.ShardError, ({ message }) => options.log.warn(`Discord: ${message}`));

  const stop = (): void => end();
  signal.addEventListener("abort", stop);
  client.login(options.token).catch(end);
  try {
    await ended;
  } finally {
    signal.removeEventListener("abort", stop);
    await Promise.race([client.destroy(), sleep(maxCloseMs, null, { ref: false })]);
  }
}
