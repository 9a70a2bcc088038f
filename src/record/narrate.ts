import { type Campaign, evaluationOf, experimentOf, itemOf, sessionOf } from "../campaign/campaign.ts";
import type { Entry } from "../campaign/events.ts";
import type { Evaluation, Measurement } from "../campaign/tasks.ts";
import { type Kind, subjectOf } from "../inbox/items.ts";
import { branchOf } from "../search/experiment.ts";
import { isNoisy } from "../search/noise.ts";
import { oneLine } from "../text/clip.ts";
import { formatScore } from "../words/format.ts";
import { claimedOtherwise } from "./claimed.ts";
import { stopJson } from "./status.ts";
import { describeStop } from "./stop-words.ts";

/** One line for each entry that a person watching would care about. `campaign` may be ahead of the entries. */
export function narrate(campaign: Campaign, entries: Entry[]): { at: number; line: string }[] {
  return entries.flatMap((entry) => {
    const line = lineFor(campaign, entry);
    return line ? [{ at: entry.at, line: oneLine(line, 600) }] : [];
  });
}

/** An item about a stop gets no line, since the stop has one. */
const openings: Record<Kind, string | null> = {
  request: "The agent needs",
  question: "The agent asks:",
  notice: "Notice:",
  tool_call: "Waiting for approval, which `kapso inbox` shows how to give:",
  job_start: "Held for approval:",
  access: "The agent asks for access to",
  denied: "The policy refused:",
  failed: null,
  budget: null,
};

function lineFor(campaign: Campaign, { event, by }: Entry): string | null {
  switch (event.type) {
    case "CampaignStarted": {
      const confinement = campaign.confined ? [] : ["Runs are not sandboxed; `kapso doctor` says why."];
      return [`Started ${campaign.id} in ${campaign.folder}.`, ...event.seed.notes, ...confinement].join(" ");
    }
    case "IdeaProposed":
      return `Experiment ${event.experiment}: ${oneLine(event.idea, 200)}`;
    case "RunBriefed": {
      const { role, experiment } = sessionOf(campaign, event.task);
      if (event.followUp.items.length > 0) {
        return `${experiment === null ? `The ${role}` : `Experiment ${experiment}`}: resuming the session with the reply`;
      }
      if (role !== "implement" || experiment === null) return null;
      return `Experiment ${experiment}: ${event.agent.kind} is working on ${branchOf(experiment)}`;
    }
    case "Measured":
      return measuredLine(campaign, evaluationOf(campaign, event.task), event.measurement);
    case "MeasurementSettled":
      return candidateLine(campaign, event.experiment, event.measurement);
    case "CallbackReturned":
      return (
        event.result.error && `Experiment ${event.experiment}: the iterationEvaluator failed. ${event.result.error}`
      );
    case "Judged":
      return event.judgement.valid ? null : `Experiment ${event.experiment}: the judge voided the score`;
    case "RunFailed":
      return `The ${sessionOf(campaign, event.task).role} session failed: ${event.failure.error}`;
    case "RunSaved": {
      const files = event.leftOut.map(({ path, reason }) => `${path} (${reason})`);
      return files.length > 0 ? `Left out of the commit: ${files.join(", ")}` : null;
    }
    case "EvaluatorAccepted":
      return "The evaluator is accepted, and frozen as a new version";
    case "RunLost":
      return "A run was lost with its worker, and starts again from its last save";
    case "ItemOpened":
      return openings[event.content.kind] && `${openings[event.content.kind]} ${subjectOf(event.content)}`;
    case "ItemSettled":
      return `#${event.item} ${oneLine(subjectOf(itemOf(campaign, event.item)), 100)}: ${event.state}${by ? ` by ${by.name}` : ""}`;
    case "CampaignStopped":
      return `Stopped: ${describeStop(stopJson(event.stop))}`;
    default:
      return null;
  }
}

function measuredLine(
  campaign: Campaign,
  { id, experiment, purpose }: Evaluation,
  measurement: Measurement,
): string | null {
  const result = describeMeasurement(measurement, null);
  if (experiment === null) {
    if (purpose === "holdout") return `Baseline, on the hold-out: ${result}`;
    if (id === 0 || purpose === "draft") return `Baseline: ${result}`;
    return measurement.score === campaign.baseline?.score ? null : `Baseline, again: ${result}`;
  }
  if ((purpose === "gates" && measurement.problem === null) || (purpose === "closing" && !isNoisy(campaign))) {
    return null;
  }
  if (purpose === "verify") return `Experiment ${experiment}: ${measurement.problem ?? "the verifier passed it"}`;
  if (purpose === "candidate" || purpose === "gates") return candidateLine(campaign, experiment, measurement);
  if (purpose === "price" && measurement.score !== null) {
    return `Experiment ${experiment}: priced at ${formatScore(measurement.score)}`;
  }
  return `Experiment ${experiment}, ${purpose.replace("_", " ")} run: ${result}`;
}

function candidateLine(campaign: Campaign, experiment: number, measurement: Measurement): string {
  const claimed = experimentOf(campaign, experiment).submission?.claimedScore ?? null;
  return `Experiment ${experiment}: ${describeMeasurement(measurement, claimed)}`;
}

function describeMeasurement({ score, problem }: Measurement, claimed: number | null): string {
  if (score === null) return `no score. ${problem}`;
  const gap = claimedOtherwise(score, claimed);
  return `score ${formatScore(score)}${gap ? ` (${gap})` : ""}`;
}
