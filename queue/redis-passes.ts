import type { Redis } from "ioredis";
import { Pass, type Passes } from "../src/ports/passes.ts";
import { keys } from "./keys.ts";

export function redisPasses(redis: Redis): Passes {
  const read = (stored: string): Pass => Pass.parse(JSON.parse(stored));
  return {
    async put(hash, pass) {
      await redis.hset(keys.passes, hash, JSON.stringify(pass));
    },
    async get(hash) {
      const stored = await redis.hget(keys.passes, hash);
      return stored === null ? null : read(stored);
    },
    all: async () =>
      new Map(Object.entries(await redis.hgetall(keys.passes)).map(([hash, each]) => [hash, read(each)])),
    remove: async (hash) => (await redis.hdel(keys.passes, hash)) === 1,
  };
}
