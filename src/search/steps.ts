import type { AgentSettings } from "../../config/settings.ts";
import { type Campaign, taskOf } from "../campaign/campaign.ts";
import type { Event } from "../campaign/events.ts";
import type { Role } from "../campaign/runs.ts";
import { type Measurement, noScore, type Purpose } from "../campaign/tasks.ts";
import { timeLeft } from "./budget.ts";
import { evaluationsOf, orderBaseline, orderEvaluation } from "./evaluations.ts";
import { type Experiment, tipOf } from "./experiment.ts";
import { runsWanted } from "./noise.ts";
import { chooseParent } from "./parent.ts";
import { turnAwayIfDear } from "./price.ts";
import { candidateOf, isAhead, isGain, meetsTarget } from "./ranking.ts";
import { trialOf } from "./trials.ts";

export function openExperiment(campaign: Campaign, seedCommit: string): Event {
  const parent = chooseParent(campaign);
  return { type: "ExperimentOpened", parent: parent?.number ?? null, parentCommit: parent?.commit ?? seedCommit };
}

/** The next measurement of the baseline, or null when the search can begin. */
export function baselineStep(campaign: Campaign, commit: string): Event | null {
  if (campaign.experiments.length > 0) return null;
  if (campaign.baselineRuns.length < runsWanted(campaign).baseline) return orderBaseline("baseline", commit);
  return campaign.brief.holdout && campaign.baselineHoldout.length === 0 ? orderBaseline("holdout", commit) : null;
}

/** An experiment goes from idea to implementation, measurement, judgement and confirmation, one task at a time. */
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

  const needsVerifying =
    campaign.pinned.harness?.verifier && evaluationsOf(campaign, experiment, "verify").length === 0;
  if (needsVerifying && measurement.score !== null) return orderEvaluation(experiment, "verify");

  const wasRun = !measurement.rejected && tooDear === null && (!campaign.brief.cost || price !== null);
  if (campaign.callback && wasRun && !experiment.callback) return orderEvaluation(experiment, "callback");
  if (agents.judge && !had("judge") && !measurement.rejected) return session("judge", agents.judge);
  return confirmingStep(campaign, experiment, now);
}

function measuringStep(campaign: Campaign, experiment: Experiment): Event {
  const { brief } = campaign;
  const { leaked, submission, parentCommit } = experiment;
  const had = (purpose: Purpose): boolean => evaluationsOf(campaign, experiment, purpose).length > 0;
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
  if (brief.cost && !had("price")) return orderEvaluation(experiment, "price");
  const refusal = turnAwayIfDear(campaign, experiment);
  if (refusal) return refusal;
  if (brief.gates.length > 0 && !had("gates")) return orderEvaluation(experiment, "gates");
  const measured = trialOf(campaign, experiment, experiment.fingerprint)?.result;
  return measured ? settle(measured) : orderEvaluation(experiment, "candidate");
}

function confirmingStep(campaign: Campaign, experiment: Experiment, now: number): Event {
  const { runs } = experiment;
  const candidate = candidateOf(campaign, experiment);
  const hasTime = (timeLeft(campaign, now) ?? Infinity) > 0;
  const stands = candidate && (isAhead(campaign, candidate) || meetsTarget(campaign.brief, candidate.score));
  if (stands && hasTime && runs.confirm.length < runsWanted(campaign).confirm) {
    return orderEvaluation(experiment, "confirm");
  }

  const gained = candidate !== null && isGain(campaign, candidate);
  if (gained && campaign.brief.holdout && runs.holdout.length === 0) return orderEvaluation(experiment, "holdout");
  return { type: "ExperimentClosed", experiment: experiment.number, gained };
}
