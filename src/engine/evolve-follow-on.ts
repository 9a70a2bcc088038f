import { type Campaign, closedExperiments, followOnOf } from "../model/campaign.ts";
import type { FollowOnEvent } from "../model/events.ts";

export function evolveFollowOns(campaign: Campaign, event: FollowOnEvent, version: number): void {
  if (event.type === "ErrandBegun") {
    const { errand: followOn, commit } = event;
    campaign.followOns.push({
      ...followOn,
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
  const followOn = followOnOf(campaign);
  if (!followOn) throw new Error(`${campaign.id} has no follow-on task under way.`);
  if (event.type === "ErrandReported") {
    followOn.report += event.text;
    return;
  }
  for (const task of campaign.tasks.slice(followOn.firstTask)) task.state = "closed";
  followOn.result = event.result;
  campaign.stop = followOn.returnTo;
  campaign.halting = null;
}
