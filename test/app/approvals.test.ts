import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inOrder, type Script } from "../stand-ins/model/script.ts";
import { type AgentProgram, agentPrograms, say, scriptedAgent, shell } from "../support/agents.ts";
import { install, row } from "../support/installation.ts";
import { read, scratch, write } from "../support/repos.ts";
import { briefed, itemOf, served } from "./scenes.ts";

const rules = [{ action: "deny", command: "git push", reason: "Kapso saves the branch for you." }];

/** A real agent program under `ask`. Its `sh mark.sh WORD` leaves a line in a cache, which outlasts the run. */
async function gated(kind: AgentProgram, script: Script) {
  const [agent, cache] = [await scriptedAgent(kind, script), scratch()];
  const kapso = install({
    agent: agent.config,
    env: agent.env,
    project: { caches: [cache] },
    files: briefed("evaluation: { repeats: 1 }", { "mark.sh": `echo $1 >> ${cache}/marks` }),
  });
  const approvals = (more: object) => kapso.configure({ approvals: { mode: "ask", allow_self: true, rules, ...more } });
  approvals({});
  await kapso.serve();
  const marks = () => (existsSync(join(cache, "marks")) ? read(cache, "marks").trim().split("\n") : []);
  return { kapso, approvals, marks, told: () => JSON.stringify(agent.model.requests.at(-1)) };
}

test.each(agentPrograms)("%s runs an approved command once, and a denied or expired one never", async (kind) => {
  const expireSoon = () => {
    approvals({ expire: "1s" });
    return shell("sh mark.sh Expired && ls");
  };
  const { kapso, approvals, marks, told } = await gated(
    kind,
    inOrder(
      ...["sh mark.sh 1st", "sh mark.sh 2nd", "sh mark.sh 3rd"].map(shell),
      shell("ls; sh mark.sh Denied # \u202e"),
      shell("sh mark.sh Refused && env git push"),
      expireSoon,
      say("Done."),
    ),
  );
  const build = kapso.json("build", "churn", "--iterations", "1");
  const decide = async (number: number, verb: string, ...flags: string[]) => {
    await itemOf(kapso, number);
    return kapso.run("inbox", verb, `churn-1.${number}`, ...flags);
  };

  approvals({ allow_self: false });
  expect((await decide(1, "approve")).stderr).toContain("approvals.allow_self");
  expect(marks()).toEqual([]);
  approvals({});
  const racing = await Promise.all([decide(1, "approve"), decide(1, "approve")]);
  expect(racing.map(({ all }) => all).sort()).toEqual([
    "Approved churn-1 #1: sh mark.sh 1st",
    `churn-1 #1 was already approved by ${userInfo().username}.`,
  ]);
  await decide(2, "approve", "--for-turn");

  await itemOf(kapso, 3);
  const { stdout: card } = await kapso.run("inbox");
  expect(row(card, "command")).toMatch(/^ls; sh mark.sh Denied # .*202E/i);
  expect(row(card, "where")).toMatch(new RegExp(`^shell by ${kind} on .*, in bubblewrap$`));
  await decide(3, "deny", "--reason", "That is another team's.");

  expect(await build).toMatchObject({ stopped_reason: "max_iterations", session_failures: [] });
  expect(marks()).toEqual(["1st", "2nd", "3rd"]);
  expect(told()).toMatch(/That is another team's.*Kapso saves the branch for you.*Nobody approved this in time/);
  expect(await itemOf(kapso, 4)).toMatchObject({ kind: "denied", state: "open" });
  expect((await decide(5, "approve")).stderr).toContain("Time ran out");

  const { decisions } = await kapso.json("audit", "--since", "1h");
  expect(decisions.filter(({ kind }) => kind === "tool_call")).toMatchObject([
    { item: 1, decision: "approved", by: userInfo().username, door: "terminal", subject: "sh mark.sh 1st" },
    { item: 2, decision: "approved for the turn" },
    { item: 3, decision: "denied", reason: "That is another team's." },
    { item: 5, decision: "expired", by: null },
  ]);
});

test.each(agentPrograms)("%s never runs a call that was held when its worker was killed", async (kind) => {
  const { kapso, marks } = await gated(
    kind,
    inOrder(shell("sh mark.sh Held"), shell("sh mark.sh Again"), say("Done.")),
  );
  await kapso.run("build", "churn", "--iterations", "1", "--detach");
  await itemOf(kapso, 1);

  await kapso.killAll();
  await kapso.serve();
  // It comes before the hub has noticed the loss, and must not pass for the next run's call.
  await kapso.run("inbox", "approve", "churn-1.1", "--for-turn");

  expect(await itemOf(kapso, 2)).toMatchObject({ command: "sh mark.sh Again", state: "open" });
  expect(marks()).toEqual([]);
  await kapso.run("inbox", "approve", "churn-1.2");
  await kapso.stopped("max_iterations");
  expect(marks()).toEqual(["Again"]);
});

test("an approved access set reaches that campaign alone, read-only, and a denial gives its reason", async () => {
  const store = write(scratch(), { "data/rows.csv": "rows\n", "warehouse.env": "WAREHOUSE_KEY=dummy-12345678\n" });
  const warehouse = { env_file: join(store, "warehouse.env"), mounts: [join(store, "data")] };
  const { kapso, puppet } = await served({
    project: { access: { warehouse } },
    config: { approvals: { allow_self: true } },
    files: briefed("target: 0.85\nevaluation: { repeats: 1 }"),
  });
  const look = `exec 2>&-; printenv WAREHOUSE_KEY; cat ${store}/data/rows.csv; touch ${store}/data/new && echo wrote`;
  async function ask(id: string) {
    const build = kapso.run("build", "churn");
    const run = await puppet.next();
    expect((await run.shell(look)).output).toBe("");
    expect(await run.call("request_access", { name: "payroll", reason: "Why not." })).toContain("These can: warehouse");
    await run.call("request_access", { name: "warehouse", reason: "The labels are there." });
    await run.exit();
    const { stdout } = await build;
    expect(stdout).toContain(`WAITING ON YOU  ${id}`);
    return stdout;
  }

  const approving = kapso.paste(row(await ask("churn-1"), "Approve"));
  const granted = await puppet.next();
  expect((await granted.shell(look)).output).toBe("dummy-12345678\nrows\n");
  await granted.score(0.9);
  await approving;

  await ask("churn-2");
  expect((await kapso.run("inbox", "deny", "churn-2.1")).stderr).toContain("--reason");
  await kapso.run("inbox", "deny", "churn-2.1", "--reason", "Use the sample.", "--detach");
  const denied = await puppet.next();
  expect(denied.prompt).toContain("Use the sample.");
  expect((await denied.shell(look)).output).toBe("");
});

test("of two campaigns started together under one cap, one runs and the other waits with nothing spent", async () => {
  const { kapso, puppet } = await served({
    config: { limits: { daily_cost_usd: 3, reserve_usd: 2 }, approvals: { allow_self: true } },
    files: briefed("evaluation: { repeats: 1 }"),
  });
  const builds = [1, 2].map(() => kapso.json("build", "churn", "--iterations", "2"));
  const running = await puppet.next();

  expect(await Promise.race(builds)).toMatchObject({
    stopped_reason: "waiting_for_user",
    cost_usd: 0,
    requests: [{ kind: "job_start", why: expect.stringContaining("The daily cap of the hub is $3.00") }],
  });

  await running.shell("echo 0.7 > score.txt");
  await running.exit("<cost_usd>3</cost_usd>");
  const spender = (await Promise.all(builds)).find(({ cost_usd }) => cost_usd === 3);
  expect(spender).toMatchObject({ stopped_reason: "waiting_for_user", score: 0.7, experiments_total: 1 });

  const late = await kapso.json("build", "churn", "--evaluate", "echo score: 1");
  expect(late).toMatchObject({ baseline: null, requests: [{ brief: expect.stringContaining("echo score: 1") }] });
  expect(puppet.runs).toHaveLength(1);

  await kapso.run("inbox", "approve", spender.requests[0].id, "--detach");
  expect((await (await puppet.next()).shell("cat score.txt")).output).toBe("0.7\n");
});
