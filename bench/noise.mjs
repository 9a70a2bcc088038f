// Runs noisy campaigns through the real decision code, beside "keep the best single measurement". No I/O, and seeded.
import { resolveBrief } from "../dist/src/brief/resolve-brief.js";
import { apply, stampAll } from "../dist/src/campaign/decide.js";
import { replay } from "../dist/src/campaign/evolve.js";
import { jobFor } from "../dist/src/campaign/owed-jobs.js";
import { nothingSpent } from "../dist/src/campaign/spend.js";
import { solutionJson } from "../dist/src/record/solution-json.js";

const campaigns = Number(process.argv[2] ?? 1000);
const iterations = 10;

/** An experiment changes its parent's true score by this much, in units of the noise's standard deviation. */
const worlds = {
  "No true gain": () => 0,
  "No true gain, skewed noise": () => 0,
  "1 in 5 gains 1 sd": (random) => (random() < 0.2 ? 1 : 0),
  "1 in 5 gains 2 sd": (random) => (random() < 0.2 ? 2 : 0),
  "1 in 5 gains 4 sd": (random) => (random() < 0.2 ? 4 : 0),
};

console.log(`${campaigns} campaigns of ${iterations} experiments in each world.\n`);
console.log(
  "| World | Search | Reports a gain | Of those, false | Overstates by (sd) | Evaluations |\n|---|---|---|---|---|---|",
);
for (const [name, effect] of Object.entries(worlds)) {
  for (const [search, repeats] of [
    ["Kapso", null],
    ["Best single run", 1],
  ]) {
    const results = Array.from({ length: campaigns }, (_, seed) =>
      simulate(seed, effect, name.includes("skewed"), repeats),
    );
    const reported = results.filter(({ reports }) => reports);
    const mean = (list, of) => list.reduce((sum, each) => sum + of(each), 0) / (list.length || 1);
    const percent = (list, of) => `${(100 * mean(list, of)).toFixed(1)}%`;
    const cells = [
      percent(results, ({ reports }) => reports),
      percent(reported, ({ truth }) => truth <= 0),
      mean(reported, ({ truth, shown }) => shown - truth).toFixed(2),
      mean(results, ({ evaluations }) => evaluations).toFixed(1),
    ];
    console.log(`| ${name} | ${search} | ${cells.join(" | ")} |`);
  }
}

/** With `repeats: 1` the same code keeps the best single measurement. */
function simulate(seed, effect, skewed, repeats) {
  const ideas = generator(2 * seed);
  const dice = generator(2 * seed + 1);
  const noise = () =>
    skewed ? -Math.log(1 - dice()) - 1 : Math.sqrt(-2 * Math.log(1 - dice())) * Math.cos(2 * Math.PI * dice());
  const truths = new Map([["seed", 0]]);
  let state = replay(stampAll([{ type: "CampaignCreated", launch: launch(repeats) }], 0, { at: 0, by: null }));
  const send = (command) => {
    state = apply(state, command, { at: 0, by: null }).campaign;
  };

  send({ type: "Start", seed: { commit: "seed", sourceCommit: null, notes: [] } });
  while (!state.stop) {
    const task = state.tasks.at(-1);
    const run = { task: task.id, epoch: 1 };
    send({ type: "Claim", job: jobFor(state, task).id });
    if (task.kind === "evaluation") {
      const measurement = {
        score: truths.get(task.commit) + noise(),
        problem: null,
        output: "",
        durationMs: 1000,
        rejected: false,
      };
      send({ type: "CloseEvaluation", run, ending: { kind: "measured", measurement } });
    } else {
      const code = `commit-${task.id}`;
      truths.set(code, truths.get(task.commit) + effect(ideas));
      const save = { code, fingerprint: code, transcript: code, memo: null };
      send({
        type: "CloseSession",
        run,
        ending: { kind: "finished" },
        save,
        leftOut: [],
        leaked: [],
        steered: [],
        spend: nothingSpent,
        text: "",
      });
    }
  }

  const { gain, commit, score, baseline } = solutionJson(state);
  const evaluations = state.tasks.filter(({ kind }) => kind === "evaluation").length;
  return { reports: gain.verdict === "gain", truth: truths.get(commit), shown: score - baseline, evaluations };
}

function launch(repeats) {
  const brief = resolveBrief(
    [{ objective: "Raise it", evaluate: "true", budget: { iterations }, evaluation: { repeats } }],
    [],
  );
  const agents = { ideate: null, implement: { kind: "command" }, judge: null };
  return { id: "noise-1", folder: "", owner: { name: "bench" }, brief, agents, tools: {}, inbox: {}, home: null };
}

/** Numbers from 0 up to 1, by a Weyl sequence through a 32-bit mixer. */
function generator(seed) {
  let state = Math.imul(seed + 1, 0x2c1b3c6d);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const a = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const b = Math.imul(a ^ (a >>> 15), 0x735a2d97);
    return ((b ^ (b >>> 15)) >>> 0) / 2 ** 32;
  };
}
