import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Redis } from "ioredis";

/** A holder that dies keeps the others waiting for this long at most. */
const leaseMs = 5000;
const ifHeld = (command: string): string =>
  `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call(${command}) end`;

/** Runs work while no other process runs any under the same key. */
export async function exclusively<T>(redis: Redis, key: string, work: () => Promise<T>): Promise<T> {
  const holder = randomUUID();
  while ((await redis.set(key, holder, "PX", leaseMs, "NX")) !== "OK") await delay(25);
  const renew = (): unknown => redis.eval(ifHeld(`"PEXPIRE", KEYS[1], ${leaseMs}`), 1, key, holder).catch(() => {});
  const renewing = setInterval(renew, leaseMs / 4);
  try {
    return await work();
  } finally {
    clearInterval(renewing);
    await redis.eval(ifHeld('"DEL", KEYS[1]'), 1, key, holder);
  }
}
