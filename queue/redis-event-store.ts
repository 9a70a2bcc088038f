import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import { z } from "zod";
import { readEntry } from "../src/campaign/events.ts";
import type { Log, Write } from "../src/service/ports.ts";
import { keys } from "./keys.ts";
import { debtOf, type OwedJobs } from "./outbox-relay.ts";
import type { News } from "./pub-sub.ts";
import { redisDeck } from "./redis-inbox-index.ts";
import { exclusively } from "./redis-locks.ts";
import { scriptOn } from "./script.ts";

/** The type that its key must have, if it exists, and then a Redis command. */
type Step = [type: "list" | "zset" | "set" | "hash" | "string" | "any", name: string, key: string, ...rest: string[]];

const Result = z.union([z.tuple([z.enum(["written", "conflict"])]), z.tuple([z.literal("repeated"), z.string()])]);

const Dollars = z.record(z.string(), z.coerce.number());

const spendKeptSeconds = 40 * 24 * 3600;

export function redisLog(redis: Redis, news: News, owedJobs: OwedJobs): Log {
  const script = scriptOn(redis, "write");

  async function run(
    {
      campaign,
      expected,
      delivery,
      expectedLedger,
    }: Pick<Write, "campaign" | "expected" | "delivery" | "expectedLedger">,
    steps: Step[],
  ): Promise<z.infer<typeof Result>> {
    const named = [keys.log(campaign), keys.delivery(delivery.id), keys.ledgerVersion];
    const given = [expected, delivery.outcome, delivery.keepMs, JSON.stringify(steps), expectedLedger ?? ""];
    return Result.parse(await script(named, given));
  }

  return {
    ...redisDeck(redis),
    read: async (campaign, after) => (await redis.lrange(keys.log(campaign), after, -1)).map(readEntry),
    snapshot: (campaign) => redis.get(keys.snapshot(campaign)),

    async write(write) {
      const result = await run(write, stepsOf(write));
      if (result[0] === "conflict") return "conflict";
      // After a reconnect, ioredis sends again what Redis had not answered.
      if (result[0] === "repeated" && result[1] !== write.delivery.outcome) return { firstOutcome: result[1] };
      // The debts are stored, so nobody need wait for BullMQ.
      owedJobs.add(write.owed.added);
      return "written";
    },

    async erase({ campaign, expected, places, messages }) {
      const steps: Step[] = [
        ["any", "DEL", keys.log(campaign), keys.snapshot(campaign)],
        ...places.flatMap(placingSteps),
        ...messages.map((message): Step => ["hash", "HDEL", keys.markers, message]),
      ];
      const delivery = { id: randomUUID(), outcome: "", keepMs: 1 };
      return (await run({ campaign, expected, delivery }, steps))[0] === "written";
    },

    exclusively: (name, work) => exclusively(redis, keys.once(`held/${name}`), work),

    isOwed: async (job) => (await redis.zscore(keys.owed(job.queue), debtOf(job))) !== null,
    async settle(job) {
      await redis.zrem(keys.owed(job.queue), debtOf(job));
    },

    listen: news.listen,
    remark: news.remark,
    count: (name) => redis.hincrby(keys.counts, name, 1),
    list: (index, offset, limit) => redis.zrevrange(keys.index(index), offset, offset + limit - 1),
    markerAt: (message) => redis.hget(keys.markers, message),
    size: (index) => redis.zcard(keys.index(index)),
    async ledger(day) {
      // The version is read first, so it is never newer than the sums.
      const reads = [redis.get(keys.ledgerVersion), redis.hgetall(keys.spend(day)), redis.hgetall(keys.reserved)];
      const [version, spent, reserved] = await Promise.all(reads);
      return { version: Number(version), spent: Dollars.parse(spent), reserved: Dollars.parse(reserved) };
    },
    recall: (name) => redis.hget(keys.values, name),
    async remember(name, value) {
      await redis.hset(keys.values, name, value);
    },
    once: async (key, forMs) => (await redis.set(keys.once(key), "", "PX", forMs, "NX")) === "OK",
  };
}

function stepsOf({ campaign, entries, places, markers, money, owed, snapshot }: Write): Step[] {
  if (entries.length === 0) return [];
  const steps: Step[] = entries.map((entry) => ["list", "RPUSH", keys.log(campaign), JSON.stringify(entry)]);
  steps.push(...places.flatMap(placingSteps));
  for (const [message, marker] of Object.entries(markers)) steps.push(["hash", "HSET", keys.markers, message, marker]);
  for (const job of owed.cleared) steps.push(["zset", "ZREM", keys.owed(job.queue), debtOf(job)]);
  for (const job of owed.added) steps.push(["zset", "ZADD", keys.owed(job.queue), String(job.at ?? 0), debtOf(job)]);
  if (money) {
    for (const account of money.accounts) {
      steps.push(["hash", "HINCRBYFLOAT", keys.spend(money.day), account, money.spent.toFixed(9)]);
      steps.push(["hash", "HINCRBYFLOAT", keys.reserved, account, money.reserved.toFixed(9)]);
    }
    steps.push(
      ["hash", "EXPIRE", keys.spend(money.day), String(spendKeptSeconds)],
      ["string", "INCR", keys.ledgerVersion],
    );
  }
  if (snapshot) steps.push(["string", "SET", keys.snapshot(campaign), snapshot]);
  return [...steps, ["any", "PUBLISH", keys.news, campaign]];
}

function placingSteps({ index, member, place }: Write["places"][number]): Step[] {
  const key = keys.index(index);
  if (place === null) return [["zset", "ZREM", key, member]];
  const placing: Step = ["zset", "ZADD", key, String(place), member];
  return index.startsWith("pile:") ? [placing, ["set", "SADD", keys.piles, index.slice("pile:".length)]] : [placing];
}
