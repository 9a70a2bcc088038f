// Packs and unpacks a whole installation: its home, its projects, its Redis data and its Slack messages.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { Redis } from "ioredis";
import { expect, onTestFinished } from "vitest";
import { embeddedRedis } from "../../queue/embedded/embedded-redis.ts";
import { redisOf } from "../queue/store.ts";
import { startSlack } from "../stand-ins/slack/slack.ts";
import type { Stored } from "../stand-ins/slack/workspace.ts";
import { install } from "../support/installation.ts";
import { read, write } from "../support/repos.ts";

/** What is not a file. Redis is kept as the commands that rebuild it, since its own files cannot be given new paths. */
interface Services {
  redis: string[][];
  messages: Stored[];
  /** The admin's token for the API. */
  token: string;
}

const neutralRoot = "/recorded";

export function neutral(text: string, root: string) {
  return text.replaceAll(root, neutralRoot).replaceAll(new RegExp(`\\b${hostname()}\\b`, "g"), "recorded-host");
}

export async function packHome(root: string, services: Services, record: string) {
  for (const name of ["kapso/redis", "kapso/run", "home"]) rmSync(join(root, name), { recursive: true });
  write(root, { "services.json": JSON.stringify(services) });
  editTextFiles(root, (text) => neutral(text, root));
  expect(filesIn(root).filter((path) => readFileSync(path).includes(root))).toEqual([]);
  const anonymous = ["--owner=0", "--group=0", "--numeric-owner", "--exclude=*.sample", "--sort=name"];
  await execa("tar", ["-czf", join(record, "home.tar.gz"), ...anonymous, "-C", root, "."]);
}

/** The recorded installation in a scratch folder, with no hub running yet. */
export async function openHome(record: string, packageFolder?: string) {
  const kapso = install({ packageFolder });
  rmSync(kapso.repo, { recursive: true });
  await execa("tar", ["-xzf", join(record, "home.tar.gz"), "--no-same-owner", "-C", kapso.root]);
  editTextFiles(kapso.root, (text) => text.replaceAll(neutralRoot, kapso.root));
  const { redis: commands, messages, token }: Services = JSON.parse(read(kapso.root, "services.json"));

  const server = embeddedRedis(kapso.home, process.env);
  await server.start();
  const redis = redisOf(kapso.home);
  const failures = (await redis.multi(commands).exec()).filter(([error]) => error);
  redis.disconnect();
  await server.stop();
  expect(failures).toEqual([]);

  const slack = await startSlack({ mode: "socket", messages });
  onTestFinished(slack.close);
  Object.assign(kapso.env, slack.env);
  return { kapso, slack, token, commands };
}

/** Waits until the folders and the chat have caught up, and gives the commands that rebuild a home's Redis. */
export async function dumpRedis(home: string) {
  const redis = redisOf(home);
  const owed = () => Promise.all(["chores", "slack"].map((name) => redis.zcount(`kapso:owed:${name}`, 0, Date.now())));
  await expect.poll(owed).toEqual([0, 0]);

  const commands: string[][] = [];
  for (const key of (await redis.keys("*")).sort()) {
    const lifeMs = await redis.pttl(key);
    // Locks and the like have expired by the time that anyone has upgraded.
    if (lifeMs !== -1 && lifeMs < 3600_000) continue;
    commands.push(...(await commandsFor(redis, key)), ...(lifeMs > 0 ? [["pexpire", key, String(lifeMs)]] : []));
  }
  return commands;
}

async function commandsFor(redis: Redis, key: string): Promise<string[][]> {
  const type = await redis.type(key);
  switch (type) {
    case "string":
      return [["set", key, await redis.get(key)]];
    case "list":
      return [["rpush", key, ...(await redis.lrange(key, 0, -1))]];
    case "set":
      return [["sadd", key, ...(await redis.smembers(key))]];
    case "hash":
      return [["hset", key, ...Object.entries(await redis.hgetall(key)).flat()]];
    case "zset":
      return [["zadd", key, ...(await redis.zrange(key, 0, -1, "WITHSCORES")).reverse()]];
    case "stream":
      return (await redis.xrange(key, "-", "+")).map(([id, fields]) => ["xadd", key, id, ...fields]);
    default:
      throw new Error(`${key} is a ${type}, which cannot be recorded.`);
  }
}

function filesIn(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

function editTextFiles(folder: string, edit: (text: string) => string) {
  for (const path of filesIn(folder).filter((path) => !path.includes("/objects/") || path.endsWith("/alternates"))) {
    const text = readFileSync(path, "utf8");
    if (!text.includes("\0") && edit(text) !== text) writeFileSync(path, edit(text));
  }
}
