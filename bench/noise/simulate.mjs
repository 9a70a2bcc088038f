import { resolveBrief } from "../../dist/src/brief/resolve-brief.js";
import { apply, stampAll } from "../../dist/src/engine/decide.js";
import { replay } from "../../dist/src/engine/evolve.js";
import { jobFor } from "../../dist/src/engine/outbox.js";
import { nothingSpent } from "../../dist/src/model/runs.js";
import { compare } from "../../dist/src/rules/search/comparison.js";
import { solutionJson } from "../../dist/src/views/solution-json.js";
import { normal } from "./worlds.mjs";

const prepareMs = 500;

/** One campaign. This stands in for the worker, and everything that decides is Kapso's own code. */
export async function simulate(world, seed) {
  const [ideas, dice] = [generator(2 * seed), generator(2 * seed + 1)];
  const truths = new Map([["seed", 0]]);
  let state = replay(stampAll([{ type: "CampaignCreated", launch: launchOf(world) }], 0, { at: 0, by: null }));
  let [now, level, runs, measuringMs] = [0, world.base, 0, 0];
  const send = (command) => {
    state = apply(state, command, { at: now, by: null }).campaign ?? state;
  };

  function run(commit) {
    runs += 1;
    now += world.runMs;
    level += (world.drift?.betweenRuns ?? 0) * normal(dice);
    const ran = { output: "", durationMs: world.runMs, rejected: false, prepareMs };
    if (dice() < world.failing) return { ...ran, score: null, problem: "It exited with code 1.", failure: "exit" };
    return { ...ran, score: level + truths.get(commit) + world.noise(dice, commit === "seed"), problem: null };
  }

  async function evaluate({ id, commit, purpose, plan }) {
    const startedAt = now;
    const claimed = claim(id);
    now += prepareMs * (plan ? 2 : 1);
    const outcome = plan
      ? await compare(purpose, plan, state.brief, async (side) => run(side === "rival" ? plan.rivalCommit : commit))
      : { measurement: run(commit) };
    const ending = outcome.broken
      ? { kind: "fault", fault: { kind: "other", cause: outcome.broken.problem, fix: null } }
      : { kind: plan ? "compared" : "measured", ...outcome };
    measuringMs += now - startedAt;
    send({ type: "CloseEvaluation", run: claimed, ending });
  }

  async function implement({ id, commit }) {
    const claimed = claim(id);
    const code = `commit-${id}`;
    truths.set(code, truths.get(commit) + world.effect(ideas));
    now += world.sessionMs;
    level += (world.drift?.betweenExperiments ?? 0) * normal(dice);
    if (world.trial) {
      send({ type: "OrderTrial", run: claimed, commit: code, fingerprint: code });
      await evaluate(state.tasks.at(-1));
    }
    const save = { code, fingerprint: code, transcript: code, memo: null };
    const said = { leftOut: [], leaked: [], steered: [], spend: nothingSpent, text: "" };
    send({ type: "CloseSession", run: claimed, ending: { kind: "finished" }, save, ...said });
  }

  function claim(id) {
    send({ type: "Claim", job: jobFor(state, state.tasks[id]).id });
    return { task: id, epoch: state.tasks[id].epoch };
  }

  async function runToStop() {
    while (!state.stop) {
      const task = state.tasks.at(-1);
      await (task.kind === "evaluation" ? evaluate(task) : implement(task));
    }
  }

  send({ type: "Start", seed: { commit: "seed", sourceCommit: null, notes: [] } });
  await runToStop();
  if (world.confirms) {
    send({ type: "BeginFollowOn", followOn: { kind: "confirm" } });
    await runToStop();
  }
  const { gain, commit, score, baseline } = solutionJson(state);
  const measuringShare = measuringMs / (now - measuringMs || 1);
  return {
    verdict: gain?.verdict,
    truth: truths.get(commit),
    shown: score - baseline,
    closings: state.closings,
    runs,
    measuringShare,
  };
}

function launchOf(world) {
  const brief = resolveBrief([{ objective: "Raise it", evaluate: "true" }, world.brief ?? {}], []);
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
