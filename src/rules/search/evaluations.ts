import { type Campaign, taskOf } from "../../model/campaign.ts";
import type { Event } from "../../model/events.ts";
import { type Experiment, tipOf } from "../../model/experiment.ts";
import type { Evaluation, Purpose } from "../../model/tasks.ts";

/** An experiment's evaluations for one purpose, finished or not, oldest first. */
export function evaluationsOf(campaign: Campaign, { tasks }: Experiment, purpose: Purpose): Evaluation[] {
  return tasks
    .map((id) => taskOf(campaign, id))
    .filter((task) => task.kind === "evaluation")
    .filter((evaluation) => evaluation.purpose === purpose);
}

export function orderEvaluation(experiment: Experiment, purpose: Purpose, commit = tipOf(experiment)): Event {
  return { type: "EvaluationOrdered", purpose, experiment: experiment.number, commit };
}

export function orderBaseline(purpose: Purpose, commit: string): Event {
  return { type: "EvaluationOrdered", purpose, experiment: null, commit };
}
