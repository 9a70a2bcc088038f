import { join } from "node:path";
import { expect, test } from "vitest";
import { startPuppet } from "../support/puppet/strings.ts";
import { git, write } from "../support/repos.ts";
import { fleet, token } from "./fleet.ts";

test("a worker gets code, env and datasets from the hub, waits out its restart, and drains on SIGTERM", async () => {
  const puppet = await startPuppet();
  const { kapso, hub, worker } = await fleet({ agent: { ...puppet.config, env: ["KAPSO_WORKER_TOKEN"] } });
  write(kapso.repo, { ".env": "DATA_KEY=from-the-hub\n" });
  const first = await worker("first");
  await kapso.run("build", "churn", "--detach");

  const run = await puppet.next();
  expect(run.env.DATA_KEY).toBe("from-the-hub");
  expect(JSON.stringify(run.env)).not.toContain(token);
  expect((await run.shell("grep -rl -e worker-token -e d29ya2Vy . /proc/*/environ")).output).toBe("");
  await run.shell("echo half > work.txt; echo thought > $KAPSO_SESSION_DIR/notes");
  write(join(kapso.folder(), "kapso_datasets"), { "new labels.csv": "a,b\n" });

  hub.child.kill("SIGKILL");
  await hub.child;
  first.child.kill("SIGTERM");
  await run.ended;
  await expect.poll(first.output).toContain("Waiting for the hub");
  await kapso.serve("--no-worker");
  expect((await first.child).exitCode).toBe(0);

  const second = await worker("second");
  const resumed = await puppet.next();
  expect((await resumed.shell("cat work.txt $KAPSO_SESSION_DIR/notes kapso_datasets/*")).output).toBe(
    "half\nthought\na,b\n",
  );
  await resumed.score(0.9);
  await kapso.stopped("goal_achieved");

  expect(git(kapso.folder(), "show", "generic_exp_0:work.txt")).toBe("half");
  expect(first.output() + second.output() + hub.output() + kapso.stored()).not.toContain(token);
});
