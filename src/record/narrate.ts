import { type Campaign, evaluationOf, experimentOf, itemOf, sessionOf } from "../campaign/campaign.ts";
import type { Entry } from "../campaign/events.ts";
import type { Measurement } from "../campaign/tasks.ts";
import { branchOf } from "../search/experiment.ts";
import { oneLine } from "../text/clip.ts";
import { formatScore } from "../words/format.ts";
import { stopJson } from "./status.ts";
import { describeStop } from "./stop-words.ts";

/** One line for each entry that a person watching would care about. `campaign` may be ahead of the entries. */
export function narrate(campaign: Campaign, entries: Entry[]): { at: number; line: string }[] {
  return entries.flatMap((entry) => {
    const line = lineFor(campaign, entry);
    return line ? [{ at: entry.at, line: oneLine(line, 600) }] : [];
  });
}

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
      if (event.followUp.items.length > 0) return `Experiment ${experiment}: resuming the session with the reply`;
      if (role !== "implement" || experiment === null) return null;
      return `Experiment ${experiment}: ${event.agent.kind} is working on ${branchOf(experiment)}`;
    }
    case "Measured": {
      const { experiment } = evaluationOf(campaign, event.task);
      if (experiment === null) return `Baseline: ${describeMeasurement(event.measurement, null)}`;
      const claimed = experimentOf(campaign, experiment).submission?.claimedScore ?? null;
      return `Experiment ${experiment}: ${describeMeasurement(event.measurement, claimed)}`;
    }
    case "Judged":
      return event.judgement.valid ? null : `Experiment ${event.experiment}: the judge voided the score`;
    case "RunFailed":
      return `The ${sessionOf(campaign, event.task).role} session failed: ${event.failure.error}`;
    case "RunSaved": {
      const files = event.leftOut.map(({ path, reason }) => `${path} (${reason})`);
      return files.length > 0 ? `Left out of the commit: ${files.join(", ")}` : null;
    }
    case "RunLost":
      return "A run was lost with its worker, and starts again from its last save";
    case "ItemOpened":
      return `The agent needs ${event.content.key}`;
    case "ItemSettled":
      return `#${event.item} ${itemOf(campaign, event.item).key}: ${event.state}${by ? ` by ${by.name}` : ""}`;
    case "CampaignStopped":
      return `Stopped: ${describeStop(stopJson(event.stop))}`;
    default:
      return null;
  }
}

function describeMeasurement({ score, problem }: Measurement, claimed: number | null): string {
  if (score === null) return `no score. ${problem}`;
  const hasGap = claimed !== null && formatScore(claimed) !== formatScore(score);
  return `score ${formatScore(score)}${hasGap ? ` (the agent claimed ${formatScore(claimed)})` : ""}`;
}
