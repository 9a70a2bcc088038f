import { type Campaign, evaluationOf, experimentOf } from "../campaign/campaign.ts";
import type { SearchEvent } from "../campaign/events.ts";
import type { Evaluation, Measurement } from "../campaign/tasks.ts";
import type { Experiment } from "./experiment.ts";
import { isAhead, ranked } from "./ranking.ts";

export function evolveSearch(campaign: Campaign, event: SearchEvent): void {
  switch (event.type) {
    case "ExperimentOpened":
      campaign.experiments.push(newExperiment(campaign, event.parent, event.parentCommit));
      return;
    case "ExperimentFunded":
      experimentOf(campaign, event.experiment).reservedUsd = event.reservedUsd;
      return;
    case "MemoryWritten":
      experimentOf(campaign, event.experiment).memory = event.memory;
      return;
    case "LessonRead":
      experimentOf(campaign, event.experiment).lessons.push(event.lesson);
      return;
    case "Assumed":
      campaign.assumptions.push({ experiment: event.experiment, text: event.text });
      return;
    case "MeasurementSettled":
      Object.assign(experimentOf(campaign, event.experiment), {
        measurement: event.measurement,
        tooDear: event.tooDear,
        evaluatorVersion: campaign.evaluator.version,
      });
      return;
    case "CallbackReturned":
      experimentOf(campaign, event.experiment).callback = event.result;
      return;
    case "IdeaProposed":
      experimentOf(campaign, event.experiment).idea = event.idea;
      return;
    case "CandidateSubmitted":
      experimentOf(campaign, event.experiment).submission = event.submission;
      return;
    case "Measured":
      measured(campaign, evaluationOf(campaign, event.task), event.measurement);
      return;
    case "Judged":
      experimentOf(campaign, event.experiment).judgement = event.judgement;
      return;
    case "ExperimentClosed":
      Object.assign(experimentOf(campaign, event.experiment), { closed: true, gained: event.gained });
      campaign.sinceGain = event.gained ? 0 : campaign.sinceGain + 1;
      if (event.gained) campaign.best = event.experiment;
      return;
  }
}

function newExperiment(campaign: Campaign, parent: number | null, parentCommit: string): Experiment {
  return {
    number: campaign.experiments.length,
    parent,
    parentCommit,
    tasks: [],
    idea: null,
    commit: null,
    fingerprint: null,
    leaked: [],
    memory: null,
    submission: null,
    price: null,
    tooDear: null,
    measurement: null,
    evaluatorVersion: campaign.evaluator.version,
    verification: null,
    lessons: [],
    callback: null,
    judgement: null,
    runs: { confirm: [], holdout: [], closing: [], closing_baseline: [] },
    reservedUsd: null,
    costUsd: 0,
    workedMs: 0,
    closed: false,
    gained: false,
  };
}

function measured(campaign: Campaign, evaluation: Evaluation, measurement: Measurement): void {
  const { purpose } = evaluation;
  evaluation.result = measurement;
  const proposal = purpose === "draft" ? campaign.proposals.at(-1) : undefined;
  if (proposal) {
    proposal.baseline = measurement;
    return;
  }
  if (evaluation.experiment === null) {
    campaign.baseline ??= measurement;
    campaign[purpose === "holdout" ? "baselineHoldout" : "baselineRuns"].push(measurement.score);
    if (purpose === "baseline" && campaign.experiments.length > 0) rankAgain(campaign);
    return;
  }
  const experiment = experimentOf(campaign, evaluation.experiment);
  if (purpose === "price") experiment.price = measurement.score;
  // A failed gate, estimate or verification is the experiment's result: nothing after it is run.
  const endsIt = ["gates", "price", "verify"].includes(purpose) && measurement.problem !== null;
  if (purpose === "candidate" || purpose === "remeasure" || endsIt) {
    Object.assign(experiment, { measurement, evaluatorVersion: campaign.evaluator.version });
  }
  if (purpose === "verify") experiment.verification = measurement.verification ?? null;
  if (purpose === "remeasure") {
    Object.assign(experiment.runs, { confirm: [], closing: [], closing_baseline: [] });
    rankAgain(campaign);
  }
  if (purpose === "closing" && measurement.score !== experiment.measurement?.score) campaign.varied = true;
  if (purpose in experiment.runs) experiment.runs[purpose as keyof Experiment["runs"]].push(measurement.score);
}

/** After a change of evaluator, the best is whichever of those measured again is ahead of the new baseline. */
function rankAgain(campaign: Campaign): void {
  campaign.best = null;
  const [top] = ranked(campaign);
  if (!top || !isAhead(campaign, top)) return;
  campaign.best = top.number;
  experimentOf(campaign, top.number).gained = true;
}
