import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startDiscord } from "../stand-ins/discord/discord.ts";
import { startPuppet } from "../support/puppet/strings.ts";
import { read, write } from "../support/repos.ts";
import { fleet } from "./fleet.ts";

// Discord is the harder case: it tells every hub of every event, where Slack picks one.
test("two hubs on one volume and one Redis act and post once", async () => {
  const [world, puppet] = await Promise.all([startDiscord(), startPuppet()]);
  onTestFinished(world.close);
  const { channel, users } = world;
  const { kapso, hub, worker } = await fleet({
    agent: puppet.config,
    project: { channels: [channel] },
    config: { people: [{ name: "ben", role: "member", discord: users.member }] },
  });
  const twin = {
    KAPSO_HOME: write(join(kapso.root, "twin"), {}),
    KAPSO_CONFIG: join(kapso.home, "config.yaml"),
    KAPSO_PORT: "0",
  };
  const started = await Promise.all([hub([], world.env), hub([], { ...world.env, ...twin }), worker("worker")]);
  const posts = (text: string, thread: string | null = null) =>
    world.messages({ channel, thread }).filter((seen) => seen.byBot && seen.text.includes(text));

  await world.command(users.member, channel, "build churn raise AUC");
  await (await puppet.next()).ask("env:DATA_KEY");
  await expect.poll(() => posts("needs env:DATA_KEY")).toHaveLength(1);
  const thread = posts("needs env:DATA_KEY")[0].id;
  await expect.poll(() => posts("#1", thread)).toHaveLength(1);
  await world.say(users.member, { channel, thread }, "the key is there");

  const resumed = await puppet.next();
  expect(resumed.prompt.split("the key is there")).toHaveLength(2);
  await resumed.score(0.9);
  await expect.poll(() => posts("goal achieved").length).toBeGreaterThan(1);
  for (const { child } of started) child.kill("SIGTERM");
  await Promise.all(started.map(({ child }) => child));

  expect(puppet.runs).toHaveLength(2);
  expect(posts("")).toHaveLength(3);
  expect(posts("Got it", thread)).toHaveLength(1);
  const folder = [kapso.folder(), join(twin.KAPSO_HOME, "campaigns", "churn-1")].find(existsSync);
  const events = read(folder, ".kapso/events.jsonl").trim().split("\n");
  expect(events.map((line) => JSON.parse(line).version)).toEqual(events.map((_, index) => index + 1));
  const logged = started.slice(0, 2).flatMap(({ output }) => output().split("\n"));
  // Discord takes one hub's answer to the command, and refuses the other's with 40060.
  expect(logged.filter((line) => /"level":[45]0/.test(line) && !line.includes("40060"))).toEqual([]);
});
