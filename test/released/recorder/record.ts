// Records a release for released.test.ts. CONTRIBUTING.md says how to run it.
import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { buttonsOf } from "../../stand-ins/slack/display.ts";
import { startSlack } from "../../stand-ins/slack/slack.ts";
import { install } from "../../support/installation.ts";
import { read, repository, write } from "../../support/repos.ts";
import { client } from "../../web/hub.ts";
import { dumpRedis, neutral, openHome, packHome } from "../home.ts";
import { answersOf, chatCommandsOf, libraryTypesOf, mcpToolsOf, terminalCommandsOf } from "../interfaces.ts";

if (!process.env.RELEASE) throw new Error("Set RELEASE to the folder of a built release.");
const packageFolder = resolve(process.env.RELEASE);
const { version } = JSON.parse(read(packageFolder, "package.json"));
const record = join(import.meta.dirname, "..", version);
if (existsSync(record)) throw new Error(`${version} is already recorded, and a record never changes.`);

const steady = 'echo "score: $(cat score.txt)"\n';
/** While it is recorded, a run is slow enough to be paused. */
const noisy =
  '[ -z "$SLOW" ] || sleep 1\n' +
  `od -An -N2 -tu2 /dev/urandom | awk -v base="$(cat score.txt)" '{ printf "score: %.6f\\n", base + $1 / 6553600 }'\n`;

const measured = (script: string, more = "") => ({
  "kapso.yaml": `objective: Raise the score\nevaluate: sh kapso_evaluation/evaluate.sh\ntarget: 0.85\n${more}`,
  "kapso_evaluation/evaluate.sh": script,
  "score.txt": "0.5\n",
});

const projects = {
  steady: {
    ...measured(steady, "gates: [test -s score.txt]\nholdout: { evaluate: sh holdout/score.sh, paths: [holdout] }\n"),
    "holdout/score.sh": `awk '{ print "score: " $1 - 0.1 }' score.txt\n`,
  },
  noisy: measured(noisy),
  // Enough runs for its log to have a snapshot.
  long: measured(noisy, "evaluation: { repeats: 24 }\n"),
  draft: { "score.txt": "0.5\n" },
};

test("record a home", async () => {
  const slack = await startSlack({ mode: "socket" });
  onTestFinished(slack.close);
  const { admin, member, stranger } = slack.users;
  const kapso = install({ packageFolder, env: slack.env, files: { ".gitignore": ".env\n" } });
  const { root } = kapso;
  write(root, { "agent/agent.mjs": read(import.meta.dirname, "agent.mjs") });
  const repos = Object.entries(projects).map(([name, files]) => [name, { repo: repository(files, join(root, name)) }]);
  kapso.configure({
    people: [
      { name: "ana", role: "admin", slack: admin },
      { name: "ben", role: "member", slack: member },
    ],
    guests: "ask",
    projects: { churn: { repo: kapso.repo, channels: [slack.channel] }, ...Object.fromEntries(repos) },
    agents: { implement: { kind: "command", command: ["node", join(root, "agent/agent.mjs")] } },
  });
  write(root, { "churn/.env": "RECORDING=yes\n" });

  const hub = await kapso.serve();
  const { token } = await kapso.json("token", "create", "ana");
  const ana = client(hub.url, token);
  const build = (project: string, more = {}) => ana.post("/api/jobs", { project, ...more });
  const events = (id: string) => kapso.lines("events.jsonl", id).map(({ event }) => event);
  const happens = (id: string, fields: object, times = 1) =>
    expect
      .poll(() => events(id).filter((event) => Object.entries(fields).every(([key, is]) => event[key] === is)).length)
      .toBeGreaterThanOrEqual(times);
  async function pause(id: string) {
    await ana.post(`/api/jobs/${id}/pause`);
    await kapso.stopped("stopped", id);
  }

  await build("long");
  await build("steady");
  await kapso.stopped("goal_achieved", "steady-1");
  await build("noisy");
  await kapso.stopped("goal_achieved", "noisy-1");
  await build("noisy", { objective: "Raise the score, but lose first", iterations: 1 });
  await kapso.stopped("max_iterations", "noisy-2");
  await build("draft", { objective: "Raise the number in score.txt", target: 0.85 });
  await kapso.stopped("waiting_for_user", "draft-1");
  await expect.poll(() => kapso.record("status.json", "long-1").state, { timeout: 600_000 }).toBe("done");

  write(root, { "noisy/.env": "SLOW=yes\n" });
  await build("noisy");
  await happens("noisy-3", { purpose: "confirm" }, 2);
  await pause("noisy-3");
  await build("noisy");
  await happens("noisy-4", { purpose: "closing" }, 3);
  await pause("noisy-4");

  const inChat = (user: string, objective: string) => slack.command(user, slack.channel, `build churn ${objective}`);
  await inChat(member, "Raise the score, but ask first");
  await kapso.stopped("waiting_for_user", "churn-1");
  await inChat(member, "Raise the score, but fail to start");
  await kapso.stopped("failed", "churn-2");
  await inChat(stranger, "Raise the score");
  await kapso.stopped("waiting_for_user", "churn-3");
  await inChat(member, "Raise the score, but take long");
  await happens("churn-4", { type: "ItemOpened" });
  await pause("churn-4");
  await inChat(member, "Raise the score");
  await kapso.stopped("goal_achieved", "churn-5");
  await inChat(member, "Raise the score, but take long");
  await happens("churn-6", { type: "ItemOpened" });

  const redis = await dumpRedis(kapso.home);
  await kapso.killAll();
  for (const name of ["churn/.env", "noisy/.env"]) rmSync(join(root, name));
  const messages = slack.storedMessages().filter(({ onlyFor }) => !onlyFor);
  await packHome(root, { redis, messages, token }, write(record, {}));
  const posted = messages.flatMap(({ wire }) => buttonsOf(wire).map(({ value, action_id }) => value ?? action_id));
  await recordButtons(posted);
});

test("record the interfaces, and what the release says of that home", async () => {
  const home = await openHome(record, packageFolder);
  const { url } = await home.kapso.serve("--no-worker");
  const api = client(url, home.token);

  save("answers.json", JSON.parse(neutral(JSON.stringify(await answersOf(home.kapso, api)), home.kapso.root)));
  save("terminal-commands.json", await terminalCommandsOf(home.kapso));
  save("chat-commands.json", await chatCommandsOf(packageFolder));
  save("mcp-tools.json", await mcpToolsOf(api));
  write(record, { "openapi.json.gz": gzipSync(JSON.stringify(await api.get("/api/openapi.json"))) });
  write(record, { "library-types.txt": `${(await libraryTypesOf(packageFolder)).join("\n")}\n` });
});

/** The ids that were posted, and one of every other form, each with what the release takes it to mean. */
async function recordButtons(posted: string[]) {
  const { readAction } = await import(join(packageFolder, "dist/bots/cards/actions.js"));
  const verbs = ["done", "decline", "decline-confirmed", "reply", "value", "value-project", "snooze", "option-0"]
    .concat(["approve", "approve-turn", "deny"])
    .concat(["ack", "retry", "start-over", "new-session", "delete", "delete-confirmed"]);
  const ids = [
    ...posted,
    ...verbs.map((verb) => `item:${verb}:churn-7:2:`),
    ...["3", "all3", "home3"].flatMap((place) => [`deck:${place}`, `item:done:churn-7:2:${place}`]),
    ...["stop:churn-7", "pr:churn-7", "build:churn", "build:", "send-anyway:C01:1.100:2.100", "send-anyway:11::22"],
  ];
  const meanings = ids.map((id) => [id, readAction(id) ?? expect.fail(`The release does not know the button ${id}.`)]);
  save("buttons.json", Object.fromEntries(meanings));
}

/** One entry to a line keeps the file small, and still searchable. */
function save(name: string, entries: object) {
  const lines = Object.entries(entries).map(([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  write(record, { [name]: `{\n${lines.join(",\n")}\n}\n` });
}
