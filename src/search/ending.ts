import { type Campaign, closedExperiments } from "../campaign/campaign.ts";
import type { Stop } from "../campaign/events.ts";
import { costLeft, timeLeft } from "./budget.ts";
import { bestCandidate, isBetter, scoreOf } from "./ranking.ts";

/** Why no further experiment should start, or null when one should. */
export function reasonToEnd(campaign: Campaign, now: number): Stop | null {
  if (goalAchieved(campaign)) return ending("goal_achieved");
  if (closedExperiments(campaign).length >= campaign.brief.budget.iterations) return ending("max_iterations");
  if ((timeLeft(campaign, now) ?? 1) <= 0) return ending("budget_exhausted", "time_budget");
  if ((costLeft(campaign) ?? 1) <= 0) return ending("budget_exhausted", "cost_budget");
  return null;
}

/** With a target, the measurement decides. Without one, the judge does. */
export function goalAchieved(campaign: Campaign): boolean {
  const { brief } = campaign;
  if (brief.target === null) {
    return campaign.experiments.some((experiment) => experiment.judgement?.goalMet && scoreOf(experiment) !== null);
  }
  const best = bestCandidate(campaign);
  return best !== null && !isBetter(brief, brief.target, best.score);
}

function ending(reason: Stop["reason"], detail: Stop["detail"] = null): Stop {
  return { reason, detail, fault: null };
}
