import { cpSync, existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { socketPath } from "../../queue/embedded/socket-path.ts";
import { outputOf, row } from "../support/installation.ts";
import { need } from "../support/puppet/strings.ts";
import { git, read, write } from "../support/repos.ts";
import { driven, pauseOn, served } from "./scenes.ts";

test("with no serve, a pause leaves nothing running, and the printed lines take it to a Solution", async () => {
  const { kapso, puppet } = await driven();
  const request = need("env:WAREHOUSE_KEY", { hit: "401 \x1b[2JUnauthorized" });

  const paused = await pauseOn({ kapso, puppet }, request);

  expect(paused).toMatchObject({ exitCode: 0, stderr: "" });
  expect(paused.stdout).toContain("WAITING ON YOU  churn-1  1 open request");
  expect(paused.stdout).toMatch(
    /key +env:WAREHOUSE_KEY\n +for +experiment 0: Raise the score\n +hit +401.*\n +tried +Retried once.\n +fix .*\n +next +Fetch/,
  );
  expect(paused.stdout).not.toMatch(/Goal achieved|Solution for/);
  expect(paused.stdout).not.toContain("\x1b");
  expect(kapso.processes()).toEqual([]);
  expect(readdirSync(join(kapso.home, "clones"))).toEqual([]);
  expect(kapso.record("status.json")).toMatchObject({
    state: "done",
    stopped_reason: "waiting_for_user",
    experiments: 0,
    requests: [{ ...request, hit: expect.stringContaining("401"), id: "churn-1.1", kind: "request", state: "open" }],
  });
  expect(kapso.record("run_state.json")).toMatchObject({ status: "running", last_stop: "waiting_for_user" });
  expect(read(kapso.home, "campaigns.jsonl")).toContain(kapso.folder());

  expect((await kapso.run("watch", "churn-1")).stdout).toMatch(/WAITING ON YOU.*1 open request.*env:WAREHOUSE_KEY/s);
  const again = await kapso.paste(row(paused.stdout, "See again"));
  for (const { stdout } of [paused, again]) {
    expect(stdout).toMatch(/env:WAREHOUSE_KEY.*\nVariables go in .*\nReply .*\nNot available .* decline churn-1 1/s);
  }
  expect(kapso.processes()).toEqual([]);

  write("/", { [row(paused.stdout, "Variables go in")]: "WAREHOUSE_KEY=dummy-12345678\n" });
  const reply = kapso.paste(row(paused.stdout, "Reply"));
  const resumed = await puppet.next();
  expect(resumed.env).toMatchObject({ WAREHOUSE_KEY: "dummy-12345678", KAPSO_RESUMED: "1" });
  await resumed.score(0.9);

  expect(await reply).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("COMPLETED  churn-1") });
  expect(kapso.processes()).toEqual([]);
  expect(git(kapso.folder(), "status", "--short", "--branch")).toBe("## generic_exp_0");
  expect(kapso.record("run_state.json")).toMatchObject({ status: "completed", completed_iterations: 1 });
  const { lines } = kapso;
  expect(lines("inbox.jsonl").at(0)).toMatchObject({ number: 1, state: "open" });
  expect(lines("inbox.jsonl").at(-1)).toMatchObject({ number: 1, state: "answered", reply: "done" });
  const versions = lines("events.jsonl").map(({ version }) => version);
  expect(versions).toEqual(versions.map((_, index) => index + 1));
});

test("a folder names its campaign, and --json prints one object", async () => {
  const { kapso, puppet } = await served();
  await pauseOn({ kapso, puppet }, "env:FIRST");
  const folder = join(kapso.root, "it's $(mine)");
  const build = kapso.runIn(kapso.repo, "build", "--output", folder, "--json");
  await (await puppet.next()).ask("file:labels.csv");

  const { stdout, stderr } = await build;
  expect(JSON.parse(stdout)).toEqual(JSON.parse(read(folder, ".kapso/solution.json")));
  expect(row(stderr, "Files go in")).toBe(`${folder}/kapso_datasets/`);

  const idsIn = async (cwd: string, ...words: string[]) =>
    JSON.parse((await kapso.runIn(cwd, "inbox", ...words, "--json")).stdout).items.map(({ id }) => id);
  expect((await idsIn(kapso.root)).sort()).toEqual(["churn-1.1", "churn-2.1"]);
  expect(await idsIn(join(folder, "kapso_evaluation"))).toEqual(["churn-2.1"]);
  expect(await idsIn(folder, kapso.folder())).toEqual(["churn-1.1"]);
  expect(await idsIn(folder, "churn-1.1")).toEqual(["churn-1.1"]);
  expect(await kapso.run("inbox", "reply", "added")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/Several campaigns are waiting: churn-\d, churn-\d/),
  });

  // A copy can be read, and cannot answer for the original.
  cpSync(folder, join(kapso.root, "copy"), { recursive: true });
  expect(await idsIn(kapso.root, "copy")).toEqual(["churn-2.1"]);
  expect((await kapso.run("inbox", "reply", "copy", "added")).stderr).toContain("is a copy");

  const reply = kapso.runIn(folder, "inbox", "reply", "--json");
  const resumed = await puppet.next();
  expect(resumed.prompt).toContain("The reply is: done.");
  await resumed.score(0.9);
  expect(JSON.parse((await reply).stdout)).toMatchObject({ campaign: "churn-2", goal_achieved: true, score: 0.9 });
  expect(await idsIn(kapso.root)).toEqual(["churn-1.1"]);
  expect(await idsIn(folder, "--all")).toEqual(["churn-2.1"]);

  // A stop closes what is open.
  expect(await kapso.json("stop", "churn-1")).toMatchObject({ stopped_reason: "stopped", requests: [] });
  expect((await kapso.run("inbox")).stdout).toBe("Nothing is waiting on you.");
  expect((await kapso.run("status")).stdout).toMatch(/churn-2 +goal achieved · best 0.9.*\nchurn-1 +stopped/);
});

test("Ctrl-C saves and pauses a build, and its session goes on under --detach", async () => {
  const { kapso, puppet } = await driven();
  const build = kapso.run("build", "churn");
  const first = await puppet.next();
  await first.shell("echo half > work.txt");

  // Under npm one Ctrl-C arrives twice. Two signals of one kind could merge, so the echo here is a SIGTERM.
  build.kill("SIGINT");
  build.kill("SIGTERM");

  const paused = await build;
  expect(paused).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("PAUSED  churn-1") });
  expect(git(kapso.folder(), "show", "generic_exp_0:work.txt")).toBe("half");
  expect(kapso.processes()).toEqual([]);

  const detached = await kapso.paste(`${row(paused.stdout, "Go on")} --detach`);
  expect(detached.exitCode).toBe(0);
  const second = await puppet.next();
  expect(second.env.KAPSO_SESSION_ID).toBe(first.env.KAPSO_SESSION_ID);
  expect((await second.shell("cat work.txt")).output).toBe("half\n");

  // Leaving `watch` leaves the campaign alone.
  const watch = kapso.paste(`exec env ${row(detached.stdout, "Watch")}`);
  await expect.poll(outputOf(watch)).toContain("Baseline: score 0.5");
  watch.kill("SIGINT");
  await watch;
  await second.score(0.9);

  expect(await kapso.stopped("goal_achieved")).toMatchObject({ experiments_total: 1 });
  expect(read("/", row(detached.stdout, "Log"))).toContain("Experiment 0: score 0.9");
  await expect.poll(kapso.processes).toEqual([]);
});

test("serve takes over from a background hub and gives back, while the build follows its session", async () => {
  const { kapso, puppet } = await driven();
  const build = kapso.run("build", "churn");
  const first = await puppet.next();
  await first.shell("echo one > work.txt");

  const { child, url } = await kapso.serve();

  await first.ended;
  const second = await puppet.next();
  await second.shell("echo two >> work.txt");
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
  expect(await kapso.run("serve")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`already running here, as process ${child.pid}`),
  });

  child.kill("SIGTERM");

  expect((await child).exitCode).toBe(0);
  const third = await puppet.next();
  expect((await third.shell("cat work.txt")).output).toBe("one\ntwo\n");
  await third.score(0.9);
  const { exitCode, stdout } = await build;
  expect([exitCode, stdout.match(/Baseline/g)?.length, row(stdout, "Experiments")]).toEqual([0, 1, "1"]);
  expect(new Set(puppet.runs.map(({ env }) => env.KAPSO_SESSION_ID)).size).toBe(1);
  expect(kapso.processes()).toEqual([]);
});

test("a terminal gets a live line, and the Ctrl-C key pauses", async () => {
  const { kapso, puppet } = await driven({ env: { TERM: "xterm" } });
  const launcher = resolve(import.meta.dirname, "../../bin/kapso");
  const build = kapso.paste(`script -qec 'KAPSO_HOME=${kapso.home} exec ${launcher} build churn' /dev/null`);
  const screen = outputOf(build);
  await puppet.next();
  await expect.poll(screen).toMatch(/[⠀-⣿] implementing experiment 0 · \d/);

  // The terminal signals its whole foreground group, which must not hold the hub or the agent.
  build.stdin.write("\x03");

  expect((await build).exitCode).toBe(0);
  expect(screen().split("\x1b[2K").at(-1)).toMatch(/^[^⠀-⣿]*PAUSED {2}churn-1[^⠀-⣿]*$/);
  expect(existsSync(join(kapso.folder(), ".git/refs/kapso/runs"))).toBe(true);
  expect(kapso.processes()).toEqual([]);
});

test("the terminal mutes a campaign and snoozes an item", async () => {
  const scene = await served();
  const { kapso } = scene;
  await pauseOn(scene, "env:API_KEY");

  expect((await kapso.run("mute", "churn-1")).stdout).toBe("churn-1's notices now go only to the inbox.");
  expect(await kapso.json("unmute", kapso.folder())).toMatchObject({ said: expect.stringContaining("again") });
  expect((await kapso.run("inbox", "snooze", "churn-1.1")).stdout).toBe("The next reminder comes in 4 hours.");
  expect(await kapso.run("mute", "churn-9")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("churn-1") });
});

test.each([
  [true, { exitCode: 0 }, ["hello", "handOver"]],
  [false, { exitCode: 2, stderr: expect.stringContaining("`kapso serve` (process 7) is older") }, ["hello"]],
])("a hub of version 0.1.0 is taken over only if it is a background one: %s", async (background, result, calls) => {
  const { kapso } = await driven();
  const asked: string[] = [];
  const old = createServer((socket) =>
    createInterface({ input: socket }).on("line", (line) => {
      const { id, name } = JSON.parse(line);
      const output = name === "hello" ? { pid: 7, background, configFile: "", redis: "" } : {};
      asked.push(name);
      socket.write(`${JSON.stringify({ id, output })}\n`);
      if (name === "handOver") old.close() && socket.end();
    }),
  ).listen(socketPath(kapso.home, "hub"));
  onTestFinished(() => void old.close());

  expect(await kapso.run("status")).toMatchObject(result);
  expect(asked).toEqual(calls);
});
