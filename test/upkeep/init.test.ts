import { rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { startDiscord } from "../stand-ins/discord/discord.ts";
import { startSlack } from "../stand-ins/slack/slack.ts";
import { install } from "../support/installation.ts";
import { read, write } from "../support/repos.ts";

test("init checks each token, asks again after a mistake, and leaves a hub that both bots connect to", async () => {
  const [slack, discord] = [await startSlack({ mode: "socket" }), await startDiscord()];
  onTestFinished(() => Promise.all([slack.close(), discord.close()]).then(() => {}));
  const kapso = install({
    // The score is far from the output's end, and standard error has one too.
    files: { "kapso_evaluation/evaluate.sh": "echo score: 0.5; yes noise | head -n 100000; echo score: 9 >&2\n" },
    env: { SLACK_API_URL: slack.env.SLACK_API_URL, DISCORD_API_URL: discord.env.DISCORD_API_URL },
  });
  expect((await kapso.run("init")).stderr).toContain("already exists");
  rmSync(join(kapso.home, "config.yaml"));
  const data = write(join(kapso.root, "data"), { "rows.csv": "1\n" });
  symlinkSync(data, join(kapso.repo, "data"));

  const { SLACK_BOT_TOKEN: bot, SLACK_APP_TOKEN: app } = slack.env;
  const answers = [
    ...["xoxb-wrong", app, bot, app, discord.env.DISCORD_TOKEN],
    ...["ana", "@ana", slack.users.admin, discord.users.admin, ""],
    ...["nowhere", "churn", "", slack.channel, "codex"],
  ];
  const init = kapso.run("init");
  init.stdin.end(`${answers.join("\n")}\n`);
  const { exitCode, all } = await init;

  expect({ exitCode, all }).toMatchObject({
    exitCode: 0,
    all: expect.stringMatching(/SLACK_BOT_TOKEN.*not a Slack member id.*nowhere/s),
  });
  expect(all).not.toContain(bot);
  expect(parse(read(kapso.home, "config.yaml"))).toEqual({
    projects: { churn: { repo: kapso.repo, channels: [slack.channel], mounts: [data] } },
    people: [{ name: "ana", role: "admin", slack: slack.users.admin, discord: discord.users.admin }],
    agents: { implement: { kind: "codex" } },
    approvals: { allow_self: true },
  });
  expect(statSync(join(kapso.home, "hub.env")).mode & 0o777).toBe(0o600);
  const { checks } = await kapso.json("doctor", "churn");
  expect(checks.filter(({ name }) => /slack|discord|evaluation/.test(name))).toMatchObject([
    { name: "slack", verdict: "ok" },
    { name: "discord", verdict: "ok" },
    { name: "evaluation", detail: expect.stringContaining("score 0.5") },
  ]);
  expect((await kapso.serve()).output()).toContain("slack, discord");
});
