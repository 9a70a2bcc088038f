import { blockingItems, isReadyToResume } from "../inbox/waiting.ts";
import { reasonToEnd } from "../search/ending.ts";
import { nextStep, openExperiment } from "../search/steps.ts";
import { type Campaign, hasTask, unclosedSessions } from "./campaign.ts";
import type { Event, Stop } from "./events.ts";

const waiting: Stop = { reason: "waiting_for_user", detail: null, fault: null };

/** The next thing that follows from the state alone. It is asked again until it has nothing to add. */
export function advance(campaign: Campaign, now: number): Event[] {
  const ready = unclosedSessions(campaign).filter((session) => isReadyToResume(campaign, session));
  if (ready.length > 0) return ready.map(({ id }) => ({ type: "SessionWoken", task: id }));

  const steps = campaign.experiments.flatMap((experiment) => (experiment.closed ? [] : nextStep(campaign, experiment)));
  if (steps.length > 0) return steps;

  if (campaign.halting) return finishHalting(campaign, campaign.halting);
  if (campaign.stop) return wakeUp(campaign);
  return goOn(campaign, now);
}

function finishHalting(campaign: Campaign, { reason, detail, fault }: Stop): Event[] {
  if (hasTask(campaign, "running")) return [];
  // A pause that leaves only open items is an ordinary wait, which the reply ends.
  const onlyWaits = detail === "paused" && !hasTask(campaign, "due") && blockingItems(campaign).length > 0;
  return [{ type: "CampaignStopped", stop: onlyWaits ? waiting : { reason, detail, fault } }];
}

function wakeUp(campaign: Campaign): Event[] {
  if (campaign.stop?.reason !== "waiting_for_user") return [];
  return hasTask(campaign, "due") || blockingItems(campaign).length === 0 ? [{ type: "CampaignResumed" }] : [];
}

function goOn(campaign: Campaign, now: number): Event[] {
  if (!campaign.seed || hasTask(campaign, "due", "running")) return [];
  if (blockingItems(campaign).length > 0) return [{ type: "CampaignStopped", stop: waiting }];
  if (!campaign.baseline) {
    return [{ type: "EvaluationOrdered", purpose: "baseline", experiment: null, commit: campaign.seed.commit }];
  }
  const ending = reasonToEnd(campaign, now);
  return ending ? [{ type: "CampaignStopped", stop: ending }] : [openExperiment(campaign, campaign.seed.commit)];
}
