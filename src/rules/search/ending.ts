import { type Campaign, closedExperiments } from "../../model/campaign.ts";
import type { Stop } from "../../model/events.ts";
import { costLeft, searchTimeLeft } from "./budget.ts";
import { goalAchieved } from "./gain.ts";
import { priceBudgetLeft } from "./price.ts";

/** Why no further experiment should start, or null when one should. */
export function reasonToEnd(campaign: Campaign, now: number): Stop | null {
  const { budget, search } = campaign.brief;
  const closed = closedExperiments(campaign);
  const time = searchTimeLeft(campaign, now) ?? Infinity;
  const expensive = closed.findLast(({ tooDear }) => tooDear === "remainder")?.price ?? null;

  if (goalAchieved(campaign)) return ending("goal_achieved");
  if (expensive !== null && expensive > priceBudgetLeft(campaign)) return ending("cost_budget_exhausted");
  if (closed.length >= budget.iterations) return ending("max_iterations");
  if (time <= 0) return ending("budget_exhausted", "time_budget");
  if ((costLeft(campaign) ?? Infinity) <= 0) return ending("budget_exhausted", "cost_budget");
  if (time < (closed.at(-1)?.workedMs ?? 0)) return ending("budget_exhausted", "attempt_would_not_fit");
  return search.patience !== null && campaign.sinceGain >= search.patience ? ending("plateau") : null;
}

function ending(reason: Stop["reason"], detail: Stop["detail"] = null): Stop {
  return { reason, detail, fault: null };
}
