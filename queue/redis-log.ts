import { readFileSync } from "node:fs";
import type { Redis } from "ioredis";
import { z } from "zod";
import { packageFile } from "../config/package-files.ts";
import { readEntry } from "../src/campaign/events.ts";
import type { Index, Log, Write } from "../src/service/ports.ts";
import { keys } from "./keys.ts";
import type { News } from "./news.ts";
import { debtOf, type OwedJobs } from "./owed-jobs.ts";

/** The type that its key must have, if it exists, and then a Redis command. */
type Step = [type: "list" | "zset" | "hash" | "string" | "any", name: string, key: string, ...rest: string[]];

type Scripted = Redis & { kapsoWrite(...args: (string | number)[]): Promise<unknown> };

const Result = z.union([z.tuple([z.enum(["written", "conflict"])]), z.tuple([z.literal("repeated"), z.string()])]);

const spendKeptSeconds = 40 * 24 * 3600;

export function redisLog(redis: Redis, news: News, owedJobs: OwedJobs): Log {
  redis.defineCommand("kapsoWrite", { numberOfKeys: 2, lua: readFileSync(packageFile("queue", "write.lua"), "utf8") });

  return {
    read: async (campaign, after) => (await redis.lrange(keys.log(campaign), after, -1)).map(readEntry),
    snapshot: (campaign) => redis.get(keys.snapshot(campaign)),

    async write(write) {
      const { campaign, expected, delivery } = write;
      const given = [expected, delivery.outcome, delivery.keepMs, JSON.stringify(stepsOf(write))];
      const answer = await (redis as Scripted).kapsoWrite(keys.log(campaign), keys.delivery(delivery.id), ...given);
      const result = Result.parse(answer);
      if (result[0] === "conflict") return "conflict";
      // After a reconnect, ioredis sends again what Redis had not answered.
      if (result[0] === "repeated" && result[1] !== delivery.outcome) return { firstOutcome: result[1] };
      await owedJobs.add(write.owed.added);
      return "written";
    },

    async settle(job) {
      await redis.zrem(keys.owed(job.queue), debtOf(job));
    },

    listen: news.listen,
    remark: news.remark,
    count: (name) => redis.hincrby(keys.counts, name, 1),
    list: (index, offset, limit) => redis.zrevrange(keys.index(index), offset, offset + limit - 1),
    markerAt: (message) => redis.hget(keys.markers, message),
    spentOn: async (day) => Number(await redis.get(keys.spend(day))),
    once: async (key, forMs) => (await redis.set(keys.once(key), "", "PX", forMs, "NX")) === "OK",
  };
}

function stepsOf({ campaign, entries, indexes, markers, spend, owed, snapshot }: Write): Step[] {
  if (entries.length === 0) return [];
  const steps: Step[] = entries.map((entry) => ["list", "RPUSH", keys.log(campaign), JSON.stringify(entry)]);
  for (const [index, time] of Object.entries(indexes)) {
    const key = keys.index(index as Index);
    steps.push(time === null ? ["zset", "ZREM", key, campaign] : ["zset", "ZADD", key, String(time), campaign]);
  }
  for (const [message, marker] of Object.entries(markers)) steps.push(["hash", "HSET", keys.markers, message, marker]);
  for (const job of owed.cleared) steps.push(["zset", "ZREM", keys.owed(job.queue), debtOf(job)]);
  for (const job of owed.added) steps.push(["zset", "ZADD", keys.owed(job.queue), String(job.at ?? 0), debtOf(job)]);
  if (spend) {
    steps.push(["string", "INCRBYFLOAT", keys.spend(spend.day), spend.usd.toFixed(9)]);
    steps.push(["string", "EXPIRE", keys.spend(spend.day), String(spendKeptSeconds)]);
  }
  if (snapshot) steps.push(["string", "SET", keys.snapshot(campaign), snapshot]);
  return [...steps, ["any", "PUBLISH", keys.news, campaign]];
}
