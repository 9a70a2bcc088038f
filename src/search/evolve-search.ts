import { type Campaign, evaluationOf, experimentOf } from "../campaign/campaign.ts";
import type { SearchEvent } from "../campaign/events.ts";
import type { Evaluation, Measurement } from "../campaign/tasks.ts";
import type { Experiment } from "./experiment.ts";

export function evolveSearch(campaign: Campaign, event: SearchEvent): void {
  switch (event.type) {
    case "ExperimentOpened":
      campaign.experiments.push({
        number: campaign.experiments.length,
        parent: event.parent,
        parentCommit: event.parentCommit,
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
        callback: null,
        judgement: null,
        runs: { confirm: [], holdout: [], closing: [], closing_baseline: [] },
        reservedUsd: null,
        costUsd: 0,
        workedMs: 0,
        closed: false,
        gained: false,
      });
      return;
    case "ExperimentFunded":
      experimentOf(campaign, event.experiment).reservedUsd = event.reservedUsd;
      return;
    case "MemoryWritten":
      experimentOf(campaign, event.experiment).memory = event.memory;
      return;
    case "Assumed":
      campaign.assumptions.push({ experiment: event.experiment, text: event.text });
      return;
    case "MeasurementSettled":
      Object.assign(experimentOf(campaign, event.experiment), {
        measurement: event.measurement,
        tooDear: event.tooDear,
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

function measured(campaign: Campaign, evaluation: Evaluation, measurement: Measurement): void {
  const { purpose } = evaluation;
  evaluation.result = measurement;
  if (evaluation.experiment === null) {
    campaign.baseline ??= measurement;
    campaign[purpose === "holdout" ? "baselineHoldout" : "baselineRuns"].push(measurement.score);
    return;
  }
  const experiment = experimentOf(campaign, evaluation.experiment);
  if (purpose === "price") experiment.price = measurement.score;
  // A failed gate or estimate is the experiment's result: nothing after it is run.
  const endsIt = (purpose === "gates" || purpose === "price") && measurement.problem !== null;
  if (purpose === "candidate" || endsIt) experiment.measurement = measurement;
  if (purpose === "closing" && measurement.score !== experiment.measurement?.score) campaign.varied = true;
  if (purpose in experiment.runs) experiment.runs[purpose as keyof Experiment["runs"]].push(measurement.score);
}
