import { type Campaign, experimentOf, sessionOf } from "../../model/campaign.ts";
import { type Decision, record, refuse, unchanged } from "../../model/decision.ts";
import type { Experiment } from "../../model/experiment.ts";
import { isLive, type RunId, refuseStale } from "../../model/run-id.ts";
import type { Evaluation } from "../../model/tasks.ts";
import { evaluationsOf } from "./evaluations.ts";

export type OrderTrial = { type: "OrderTrial"; run: RunId; commit: string; fingerprint: string };

const maxTrials = 50;

/** A session has its tree measured. A tree that was measured already is not measured again. */
export function orderTrial(campaign: Campaign, { run, commit, fingerprint }: OrderTrial): Decision {
  const { experiment: number } = sessionOf(campaign, run.task);
  if (!isLive(campaign, run) || number === null) return refuseStale(run);
  const experiment = experimentOf(campaign, number);
  if (trialOf(campaign, experiment, fingerprint)) return unchanged;
  if (evaluationsOf(campaign, experiment, "trial").length >= maxTrials) {
    return refuse("too_many", `An experiment can have ${maxTrials} trial evaluations. Finish with what you have.`);
  }
  return record({ type: "EvaluationOrdered", purpose: "trial", experiment: number, commit, fingerprint });
}

/** A trial that gave no score does not count, since the cause may have been outside the tree. */
export function trialOf(
  campaign: Campaign,
  experiment: Experiment,
  fingerprint: string | null,
): Evaluation | undefined {
  return evaluationsOf(campaign, experiment, "trial")
    .filter(({ evaluatorVersion }) => evaluatorVersion === campaign.evaluator.version)
    .findLast((trial) => trial.fingerprint === fingerprint && trial.result?.score !== null && !trial.result?.failure);
}
