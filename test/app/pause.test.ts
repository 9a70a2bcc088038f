import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { row } from "../support/installation.ts";
import { need } from "../support/puppet/strings.ts";
import { git, pathsAt, write } from "../support/repos.ts";
import { pauseOn, served } from "./scenes.ts";

test("several requests: the resume waits for the last, a declined key stays declined, and another comes back", async () => {
  const { kapso, puppet } = await served();
  await pauseOn({ kapso, puppet }, "env:API_KEY", "file:labels.csv", "env:API_KEY");

  expect(await kapso.run("build", "--resume", "churn-1")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/WAITING ON YOU {2}churn-1 {2}2 open requests.*env:API_KEY.*file:labels.csv/s),
  });
  expect(await kapso.run("inbox", "reply", "added")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("#1 env:API_KEY, #2 file:labels.csv"),
  });
  expect((await kapso.run("inbox", "reply", "1", "added the key")).stdout).toContain("Still open: #2 file:labels.csv");
  expect(puppet.runs).toHaveLength(1);

  const reply = kapso.run("inbox", "decline", "churn-1", "2");
  const second = await puppet.next();
  expect(second.prompt).toMatch(/> added the key.*Fetch the data.*labels.csv\s+It is not available/s);
  expect(await second.call("request_from_user", { requests: [need("file:labels.csv")] })).toMatch(/^Not asked/);
  await second.ask("env:API_KEY");

  const { stdout } = await reply;
  expect(stdout).toContain("1 open request");
  expect(row(stdout, "previous reply")).toBe("added the key");

  const last = kapso.json("inbox", "reply", "churn-1.3", "rotated it");
  await (await puppet.next()).score(0.6);
  const nextExperiment = await puppet.next();
  expect(nextExperiment.env.KAPSO_EXPERIMENT).toBe("1");
  expect(nextExperiment.prompt).toContain("file:labels.csv");
  await nextExperiment.score(0.9);
  expect(await last).toMatchObject({ experiments_total: 2, branch: "generic_exp_1" });
});

test("a pause keeps what git can hold, ends an agent that lingers, and takes in what was dropped meanwhile", async () => {
  const { kapso, puppet } = await served({
    config: { inbox: { stop_grace_seconds: 1 } },
    files: { "kapso_datasets/seed.csv": "seed\n" },
  });
  const build = kapso.run("build", "churn", "--iterations", "1");
  const first = await puppet.next();
  await first.shell(`
    mkdir -p out node_modules __pycache__
    touch PLAN.md changes.log out/model.bin train.log node_modules/a.js __pycache__/a.pyc ~/outside
    echo turn > "$KAPSO_SESSION_DIR/memory"
    truncate -s 2G checkpoint.pt`);
  const intoClone = need("file:labels.csv", { fix: `Copy it to ${first.cwd}/data` });
  expect(await first.call("request_from_user", { requests: [intoClone] })).toContain("Nothing was asked");
  await first.call("request_from_user", { requests: [need("file:labels.csv")] });

  expect((await build).stdout).toMatch(/Left out of the commit: checkpoint.pt \(.*100 MB.*WAITING ON YOU/s);
  await first.ended;
  expect(git(kapso.folder(), "log", "-1", "--format=%an %G?", "generic_exp_0")).toBe("Kapso N");
  await expect.poll(() => readdirSync(join(kapso.home, "clones"))).toEqual([]);

  // The campaign's own settings were frozen at its launch.
  kapso.configure({ agents: { implement: { kind: "command", command: ["false"] } }, inbox: { enabled: false } });
  write(kapso.folder(), { "kapso_datasets/labels.csv": "labels\n" });
  const reply = kapso.json("inbox", "reply");
  const second = await puppet.next();
  expect(second.prompt).toContain("Not kept: ignored files");
  expect((await second.shell('cat kapso_datasets/* "$KAPSO_SESSION_DIR/memory"')).output).toBe("labels\nseed\nturn\n");
  expect((await second.shell("ls -d *.log node_modules __pycache__ *.pt ~/outside 2>&-")).output).toBe("changes.log\n");
  await second.score(0.7);

  expect(await reply).toMatchObject({ stopped_reason: "max_iterations", score: 0.7, experiments_total: 1 });
  expect(pathsAt(kapso.folder(), "generic_exp_0")).toEqual(
    expect.arrayContaining(["PLAN.md", "changes.log", "out/model.bin", "kapso_datasets/labels.csv"]),
  );
});

test("secrets stay out: masked in a request, refused in a reply, and two replies at once make one resume", async () => {
  const [secret, token] = ["dummy-8f3Kq92LmZx7Tn4V", `ghp_${"a1B2c3".repeat(6)}`];
  const { kapso, puppet } = await served();
  write(kapso.repo, { ".env": `WAREHOUSE_KEY=${secret}\n` });

  const { stdout } = await pauseOn({ kapso, puppet }, need("env:WAREHOUSE_KEY", { hit: `401 for ${secret}` }));

  expect(row(stdout, "hit")).toBe("401 for [secret]");
  expect(await kapso.run("inbox", "reply", `use ${token}`, "--detach")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/stored nowhere.*rotate.*--yes/),
  });
  expect(kapso.stored()).toContain("401 for [secret]");
  expect(kapso.stored()).not.toMatch(new RegExp(`${secret}|${token}`));

  const reply = () => kapso.json("inbox", "reply", "churn-1", "1", `use ${token}`, "--yes", "--detach");
  for (const detached of await Promise.all([reply(), reply()])) {
    expect(detached).toMatchObject({ state: "running", watch: expect.stringMatching(/ watch churn-1$/) });
  }
  const resumed = await puppet.next();
  expect(resumed.prompt.split(token)).toHaveLength(2);
  expect((await kapso.run("build", "--resume", "churn-1", "--detach")).stdout).toContain("already running");
  await resumed.score(0.9);
  await kapso.stopped("goal_achieved");
  expect(puppet.runs).toHaveLength(2);
});

test("a reply that comes while the asking session still closes makes one resume after the close", async () => {
  const { kapso, puppet } = await served();
  const build = kapso.json("build", "churn");
  const asking = await puppet.next();
  await asking.call("request_from_user", { requests: [need("env:API_KEY")] });

  expect((await kapso.run("inbox", "reply", "added", "--detach")).stdout).toContain("still saving its work");
  expect(puppet.runs).toHaveLength(1);
  await asking.exit("Waiting.");

  const resumed = await puppet.next();
  expect(resumed.prompt).toContain("> added");
  await resumed.score(0.9);
  expect(await build).toMatchObject({ goal_achieved: true, experiments_total: 1 });
});

test("with the inbox off there is no tool that pauses, no word of one and no registry line", async () => {
  const { kapso, puppet } = await served({ config: { inbox: { enabled: false } } });
  const build = kapso.json("build", "churn");
  const run = await puppet.next();

  const pausing = /request_from_user|ask_user|request_access/;
  expect((await run.tools()).join()).not.toMatch(pausing);
  expect(run.prompt).not.toMatch(pausing);
  await run.call("request_from_user", { requests: [need("env:API_KEY")] });
  await run.score(0.9);

  expect(await build).toMatchObject({ stopped_reason: "goal_achieved", requests: [] });
  expect(readdirSync(kapso.home)).not.toContain("campaigns.jsonl");
});
