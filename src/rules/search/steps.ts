import type { AgentSettings } from "../../../config/settings.ts";
import type { Measurement } from "../../metrics/measurement.ts";
import { noScore } from "../../metrics/measurement.ts";
import { type Campaign, taskOf } from "../../model/campaign.ts";
import type { Event } from "../../model/events.ts";
import { type Experiment, tipOf } from "../../model/experiment.ts";
import type { Role } from "../../model/runs.ts";
import type { Purpose } from "../../model/tasks.ts";
import { protectionQuestion } from "./brief-questions.ts";
import { evaluationsOf, orderEvaluation } from "./evaluations.ts";
import { chooseParent } from "./parent.ts";
import { rejectIfTooExpensive } from "./price.ts";
import { rejectionStep, selectionStep } from "./selection.ts";
import { trialOf } from "./trials.ts";

export function openExperiment(campaign: Campaign, seedCommit: string): Event {
  const parent = chooseParent(campaign);
  return { type: "ExperimentOpened", parent: parent?.number ?? null, parentCommit: parent?.commit ?? seedCommit };
}

/** An experiment goes from idea to implementation, measurement, judgement and comparison, one task at a time. */
export function nextStep(campaign: Campaign, experiment: Experiment, now: number): Event | null {
  const tasks = experiment.tasks.map((id) => taskOf(campaign, id));
  if (tasks.some((task) => task.state !== "closed")) return null;

  const { agents } = campaign;
  const had = (role: Role): boolean => tasks.some((task) => task.kind === "session" && task.role === role);
  const session = (role: Role, agent: AgentSettings): Event => ({
    type: "SessionOpened",
    role,
    agent,
    experiment: experiment.number,
    commit: tipOf(experiment),
  });

  if (agents.ideate && tasks.length === 0) return session("ideate", agents.ideate);
  if (!had("implement")) return session("implement", agents.implement);
  const { measurement, tooDear, price } = experiment;
  if (!measurement) return measuringStep(campaign, experiment);
  const held = protectionQuestion(campaign, experiment) ?? rejectionStep(campaign, experiment);
  if (held) return held === "wait" ? null : held;

  const needsVerifying =
    campaign.pinned.harness?.verifier && evaluationsOf(campaign, experiment, "verify").length === 0;
  if (needsVerifying && measurement.score !== null) return orderEvaluation(experiment, "verify");

  const wasRun = !measurement.rejected && tooDear === null && (!campaign.brief.cost || price !== null);
  if (campaign.callback && wasRun && !experiment.callback) return orderEvaluation(experiment, "callback");
  if (agents.judge && !had("judge") && !measurement.rejected) return session("judge", agents.judge);
  return selectionStep(campaign, experiment, now);
}

function measuringStep(campaign: Campaign, experiment: Experiment): Event {
  const { brief } = campaign;
  const { leaked, submission, parentCommit } = experiment;
  const passed = (purpose: Purpose): boolean =>
    evaluationsOf(campaign, experiment, purpose).at(-1)?.result?.problem === null;
  const settle = (measurement: Measurement): Event => ({
    type: "MeasurementSettled",
    experiment: experiment.number,
    measurement,
    tooDear: null,
  });

  if (leaked.length > 0) return settle(noScore(`Rejected: it put a secret in ${leaked.join(", ")}.`, true));
  if (submission?.failure && tipOf(experiment) === parentCommit) {
    return settle(noScore("The session failed before it changed anything."));
  }
  if (brief.cost && !passed("price")) return orderEvaluation(experiment, "price");
  const refusal = rejectIfTooExpensive(campaign, experiment);
  if (refusal) return refusal;
  if (brief.gates.length > 0 && !passed("gates")) return orderEvaluation(experiment, "gates");
  const measured = trialOf(campaign, experiment, experiment.fingerprint)?.result;
  return measured ? settle(measured) : orderEvaluation(experiment, "candidate");
}
