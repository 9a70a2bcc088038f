import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Measurement, noScore } from "../../src/metrics/measurement.ts";
import type { Campaign } from "../../src/model/campaign.ts";
import { NOTES } from "../../src/model/conventions.ts";
import { branchOf } from "../../src/model/experiment.ts";
import { briefInForce } from "../../src/model/proposal.ts";
import type { Purpose } from "../../src/model/tasks.ts";
import type { Claim } from "../run/claim.ts";
import { openRunEnvironment, type RunEnvironment, setUp } from "../run/run-environment.ts";
import type { WorkerContext } from "../run/worker-context.ts";
import { evaluatorOverlay } from "./evaluator-files.ts";
import { checkCommit, guardFiles } from "./integrity.ts";
import type { EvaluationContext } from "./run-command.ts";

/** A commit to measure. `experiment` is null for the baseline. */
export interface Subject {
  commit: string;
  experiment: number | null;
  purpose: Purpose;
}

/** `suffix` tells apart the checkouts of one run. */
export function checkOut(
  worker: WorkerContext,
  { campaign, run }: Claim,
  subject: Subject,
  suffix = "",
): Promise<RunEnvironment> {
  const draft = campaign.evaluator.version === 0 ? campaign.proposals.at(-1) : undefined;
  return openRunEnvironment(worker, campaign, {
    run: `e${run.task}-${run.epoch}${suffix}`,
    commit: subject.commit,
    branch: subject.experiment === null ? "main" : branchOf(subject.experiment),
    transcript: null,
    datasets: false,
    hidden: subject.purpose === "holdout",
    overlay: draft ? { commit: draft.commit, paths: briefInForce(campaign).protect } : evaluatorOverlay(campaign),
  });
}

/** Checks the commit, and runs `setup`. Returns the failed measurement, or null when the checkout is ready. */
export async function prepare(
  environment: RunEnvironment,
  { campaign, ended }: Claim,
  subject: Subject,
): Promise<Measurement | null> {
  const { workspace } = environment;
  const { commit, experiment, purpose } = subject;
  const brief = briefInForce(campaign);
  const isSeed = commit === campaign.seed?.commit;
  // A closed experiment passed this check, against the evaluator in force at the time.
  const rejection = campaign.experiments[experiment ?? -1]?.closed
    ? null
    : await checkCommit(workspace, campaign, commit);
  if (rejection) return rejection;

  await Promise.all(NOTES.map((name) => rm(join(workspace.clone, name), { force: true, recursive: true })));
  if (!isSeed && purpose !== "gates" && purpose !== "verify") {
    await workspace.removeAdded(campaign.evaluator.commit ?? campaign.seed?.commit ?? commit, brief.protect);
  }
  const isWatched = brief.setup !== null && !isSeed;
  const check = isWatched
    ? await guardFiles(workspace.clone, brief.protect, (await workspace.tree(commit)).files)
    : null;
  const output = await setUp(environment, brief, ended);
  if (output !== null) return { ...noScore("The brief's `setup` failed."), output, failure: "setup" };
  const written = await check?.();
  // Only now, since `setup` is the candidate's code and always has the network.
  if (!written) await workspace.layHidden();
  return written ?? null;
}

export function contextFor(
  environment: RunEnvironment,
  { campaign, ended }: Claim,
  findsPipes = false,
): EvaluationContext {
  const loosePipes = findsPipes ? "unknown" : loosePipesOf(campaign);
  return { environment, clone: environment.workspace.clone, brief: briefInForce(campaign), signal: ended, loosePipes };
}

/** A baseline that version 0.1.0 measured does not say whether its pipes hold, so they count as they did then. */
function loosePipesOf({ baseline, loosePipes }: Campaign): EvaluationContext["loosePipes"] {
  return baseline && baseline.prepareMs === undefined ? "all" : loosePipes;
}
