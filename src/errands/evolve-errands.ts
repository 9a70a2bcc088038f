import { type Campaign, closedExperiments, errandOf } from "../campaign/campaign.ts";
import type { ErrandEvent } from "../campaign/events.ts";

export function evolveErrands(campaign: Campaign, event: ErrandEvent, version: number): void {
  if (event.type === "ErrandBegun") {
    const { errand, commit } = event;
    campaign.errands.push({
      ...errand,
      begunAt: version,
      commit,
      experiments: closedExperiments(campaign).length,
      returnTo: campaign.stop,
      firstTask: campaign.tasks.length,
      session: null,
      report: "",
      result: null,
    });
    campaign.stop = null;
    return;
  }
  const errand = errandOf(campaign);
  if (!errand) throw new Error(`${campaign.id} has no errand under way.`);
  if (event.type === "ErrandReported") {
    errand.report += event.text;
    return;
  }
  for (const task of campaign.tasks.slice(errand.firstTask)) task.state = "closed";
  errand.result = event.result;
  campaign.stop = errand.returnTo;
  campaign.halting = null;
}
