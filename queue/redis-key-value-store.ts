import type { Redis } from "ioredis";
import type { KeyValueStore } from "../src/ports/stores.ts";
import { keys } from "./keys.ts";

export function redisKeyValueStore(redis: Redis): KeyValueStore {
  return {
    get: (name) => redis.hget(keys.values, name),
    async set(name, value) {
      await redis.hset(keys.values, name, value);
    },
    increment: (name) => redis.hincrby(keys.counts, name, 1),
    once: async (name, forMs) => (await redis.set(keys.once(name), "", "PX", forMs, "NX")) === "OK",
  };
}
