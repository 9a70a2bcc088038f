// Runs examples/churn from start to Solution, through the `kapso` command, in a scratch home.
import { cpSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { fileURLToPath } from "node:url";
import { Command, Option } from "commander";
import { execa } from "execa";
import { stringify } from "yaml";
import { processesIn } from "./processes-in.mjs";

const { agent } = new Command("npm run demo --")
  .addOption(
    new Option("--agent <kind>", "Who searches").choices(["command", "claude-code", "codex"]).default("command"),
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const inClone = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kapso-demo-")));
const [home, repo, campaign] = ["home", "churn", "campaign"].map((name) => join(scratch, name));
const say = (text) => console.log(`\n${text.replace(/^/gm, "demo: ")}\n`);

// Ctrl-C reaches kapso too, which saves its work before it exits.
process.on("SIGINT", () => {});

layOut();
let solution = await kapso("build", repo, "--output", campaign);
// Away from a terminal the demo has only one reply to give, so a second pause is the end.
let mayReply = true;
while (mayReply && solution.stopped_reason === "waiting_for_user") {
  await showPause();
  for (const request of solution.requests.filter(({ state }) => state === "open")) {
    solution = await kapso("inbox", "reply", campaign, String(request.number), await answer(request));
  }
  mayReply = process.stdin.isTTY;
}
showSolution();

function layOut() {
  const script = [process.execPath, inClone("examples/search-agent/search.mjs")];
  const implement = agent === "command" ? { kind: agent, command: script } : { kind: agent };
  cpSync(inClone("examples/churn"), repo, { recursive: true });
  mkdirSync(home);
  writeFileSync(join(home, "config.yaml"), stringify({ agents: { implement } }));
  say(
    agent === "command"
      ? "No model is used: the agent is a search script, examples/search-agent.\n" +
          "For a coding agent on your own account: npm run demo -- --agent claude-code (or codex)"
      : `The agent is ${agent}, on your own login or key. It costs what that account charges.`,
  );
}

/** Runs a command to the campaign's next stop, and returns the Solution. */
async function kapso(...args) {
  say(`kapso ${args.map((word) => (/^[\w./-]+$/.test(word) ? word : JSON.stringify(word))).join(" ")}`);
  const { stdout, exitCode } = await execa(process.execPath, [inClone("dist/app/kapso.js"), ...args, "--json"], {
    cwd: scratch,
    env: { KAPSO_HOME: home, KAPSO_CONFIG: undefined, KAPSO_REDIS_URL: undefined },
    stdin: "ignore",
    stderr: "inherit",
    reject: false,
  });
  if (exitCode === 0) return JSON.parse(stdout);
  say(`kapso failed, for the reason above. Its files are in ${scratch}`);
  process.exit(exitCode ?? 1);
}

async function showPause() {
  const left = await processesIn(scratch);
  const count = left?.length > 0 ? `Still running: ${left.join(", ")}.` : "No process is left, not even Redis.";
  say(`The campaign is paused, and waiting costs nothing. ${left ? count : ""}`.trim());
}

/** The demo stands in for the support team, who have the file. */
async function answer({ key, fix, hit }) {
  const name = "support_tickets.csv";
  const hasIt = /ticket/i.test(`${key} ${fix} ${hit}`);
  if (hasIt) {
    cpSync(inClone(`examples/support-desk/${name}`), join(campaign, "kapso_datasets", name));
    say(`Copied examples/support-desk/${name} into the campaign's kapso_datasets/.`);
  }
  if (!process.stdin.isTTY) {
    say("This is not a terminal, so the demo gives the reply itself.");
    return hasIt ? `Added ${name} to kapso_datasets/.` : "not available";
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  terminal.on("close", leave);
  const reply = await terminal.question(`Your reply to ${key} (Enter means done): `).catch(leave);
  terminal.off("close", leave).close();
  return reply.trim() || "done";
}

function leave() {
  say(
    `The campaign goes on waiting. To reply later:\nKAPSO_HOME=${home} node dist/app/kapso.js inbox reply ${campaign}`,
  );
  process.exit(0);
}

function showSolution() {
  const { baseline, score, goal_achieved, stopped_reason, experiments_total, branch } = solution;
  const outcome = goal_achieved ? "The target is met" : `The target is not met (${stopped_reason})`;
  say(
    `${outcome}: ROC AUC went from ${baseline} to ${score ?? baseline} in ${experiments_total} experiments.\n` +
      `The code${branch ? `, on branch ${branch}` : ""}: ${campaign}\n` +
      `The Solution: ${join(campaign, ".kapso", "solution.json")}`,
  );
  process.exitCode = goal_achieved ? 0 : 1;
}
