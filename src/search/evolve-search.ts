import { type Campaign, evaluationOf, experimentOf } from "../campaign/campaign.ts";
import type { SearchEvent } from "../campaign/events.ts";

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
        submission: null,
        measurement: null,
        judgement: null,
        closed: false,
      });
      return;
    case "IdeaProposed":
      experimentOf(campaign, event.experiment).idea = event.idea;
      return;
    case "CandidateSubmitted":
      experimentOf(campaign, event.experiment).submission = event.submission;
      return;
    case "Measured": {
      const evaluation = evaluationOf(campaign, event.task);
      evaluation.result = event.measurement;
      if (evaluation.experiment === null) campaign.baseline = event.measurement;
      else experimentOf(campaign, evaluation.experiment).measurement = event.measurement;
      return;
    }
    case "Judged":
      experimentOf(campaign, event.experiment).judgement = event.judgement;
      return;
    case "ExperimentClosed":
      experimentOf(campaign, event.experiment).closed = true;
      return;
  }
}
