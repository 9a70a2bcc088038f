import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { ConfirmLock, Locks } from "../src/ports/stores.ts";
import { keys } from "./keys.ts";

/** How long a lock outlives a holder that has died. */
const leaseMs = 5000;
const ifHeld = (command: string): string =>
  `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call(${command}) end`;

class LockLost extends Error {}

export function redisLocks(redis: Redis): Locks {
  return { withLock: (name, work) => withLock(redis, keys.lock(name), work) };
}

async function withLock<T>(redis: Redis, key: string, work: (confirm: ConfirmLock) => Promise<T>): Promise<T> {
  const holder = randomUUID();
  const renew = (): Promise<unknown> => redis.eval(ifHeld(`"PEXPIRE", KEYS[1], ${leaseMs}`), 1, key, holder);
  async function confirm(): Promise<void> {
    if ((await renew()) !== 1) throw new LockLost();
  }

  for (;;) {
    while ((await redis.set(key, holder, "PX", leaseMs, "NX")) !== "OK") await delay(25);
    const renewing = setInterval(() => renew().catch(() => {}), leaseMs / 4);
    try {
      return await work(confirm);
    } catch (error) {
      if (!(error instanceof LockLost)) throw error;
    } finally {
      clearInterval(renewing);
      await redis.eval(ifHeld('"DEL", KEYS[1]'), 1, key, holder);
    }
  }
}
