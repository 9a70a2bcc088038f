import { readFileSync } from "node:fs";
import type { Redis } from "ioredis";
import { packageFile } from "../lib/package-files.ts";

export type Script = (keys: string[], args: (string | number)[]) => Promise<unknown>;

/** One of this folder's Lua files. ioredis sends its text once for each connection, and after that only its digest. */
export function scriptOn(redis: Redis, name: "write" | "page"): Script {
  const command = `kapso:${name}`;
  redis.defineCommand(command, { lua: readFileSync(packageFile("queue", `${name}.lua`), "utf8") });
  return (keys, args) => Reflect.get(redis, command).call(redis, keys.length, ...keys, ...args);
}
