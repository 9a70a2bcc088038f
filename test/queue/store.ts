import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { socketPath } from "../../queue/embedded/socket-path.ts";
import { openStore } from "../../queue/open-store.ts";
import { scratch } from "../support/repos.ts";

export const silent = pino({ enabled: false });

/** A store on an embedded Redis of its own. */
export async function scratchStore(home = scratch()) {
  const store = await openStore({ home, redisUrl: null }, process.env, silent);
  const consumers: ReturnType<typeof store.consume>[] = [];
  onTestFinished(async () => {
    await Promise.all(consumers.map((consumer) => consumer.drain()));
    await store.close();
  });
  const consume = (...binding: Parameters<typeof store.consume>) => consumers.push(store.consume(...binding));
  return { ...store, consume, home, redis: redisOf(home) };
}

/** A second connection to a home's embedded Redis, to look and to meddle. */
export function redisOf(home: string) {
  const redis = new Redis(socketPath(home, "redis"), { maxRetriesPerRequest: null }).on("error", () => {});
  onTestFinished(() => redis.disconnect());
  return redis;
}

export function redisPid(home: string) {
  return Number(readFileSync(join(home, "run/redis.pid"), "utf8"));
}
