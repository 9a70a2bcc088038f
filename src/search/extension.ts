// Running out is a decision, not a dead end: what to offer, and what the owner needs to know to decide.
import type { Brief } from "../brief/brief.ts";
import { type Campaign, closedExperiments } from "../campaign/campaign.ts";
import type { Stop } from "../campaign/events.ts";
import type { ItemContent } from "../inbox/items.ts";
import { plural } from "../text/clip.ts";
import { formatCost, formatDuration, formatScore } from "../words/format.ts";
import { timeWorked } from "./budget.ts";
import { wholeTime } from "./noise.ts";
import { priceBudgetLeft } from "./price.ts";
import { baselineScore, candidateOf, lastGain, signed } from "./ranking.ts";

const recent = 3;

/** Null for a stop that more budget would not change. */
export function budgetItem(campaign: Campaign, { reason, detail }: Stop): ItemContent | null {
  const { brief } = campaign;
  const isMoney = detail === "cost_budget";
  const [ranOut, offer] =
    (
      {
        max_iterations: [
          `All ${plural(brief.budget.iterations, "iteration")} are used.`,
          plural(moreIterations(campaign), "more experiment"),
        ],
        budget_exhausted: isMoney
          ? ["The cost budget is used.", `${formatCost(half(brief.budget.costUsd))} more`]
          : ["The time is used.", `${formatDuration(moreTime(campaign))} more`],
        cost_budget_exhausted: [
          "The budget for running candidates is used.",
          `${formatScore(morePrice(campaign))} ${brief.cost?.unit} more`,
        ],
        plateau: [`${plural(campaign.sinceGain, "experiment")} in a row brought no gain.`, "as many again"],
      } as Partial<Record<Stop["reason"], string[]>>
    )[reason] ?? [];
  return ranOut && offer ? { kind: "budget", ranOut, trend: trendOf(campaign), offer } : null;
}

/** The brief with half as much again of each limit that is used up. */
export function extended(campaign: Campaign, now: number): Brief {
  const { brief, stop } = campaign;
  const { iterations, timeMs, costUsd, until } = brief.budget;
  const needsTime = (left: number): boolean =>
    left < moreTime(campaign) && (left <= 0 || stop?.reason === "budget_exhausted");
  const worked = timeWorked(campaign, now);
  const budget = {
    iterations: iterations + (closedExperiments(campaign).length >= iterations ? moreIterations(campaign) : 0),
    timeMs: timeMs !== null && needsTime(timeMs - worked) ? Math.max(timeMs, worked) + moreTime(campaign) : timeMs,
    costUsd: costUsd !== null && campaign.knownCostUsd >= costUsd ? campaign.knownCostUsd + half(costUsd) : costUsd,
    until: until !== null && needsTime(until - now) ? Math.max(until, now) + moreTime(campaign) : until,
  };
  const cost =
    brief.cost && stop?.reason === "cost_budget_exhausted"
      ? { ...brief.cost, campaignBudget: (brief.cost.campaignBudget ?? 0) + morePrice(campaign) }
      : brief.cost;
  return { ...brief, budget, cost };
}

function trendOf(campaign: Campaign): string {
  const closed = closedExperiments(campaign);
  const latest = closed.slice(-recent);
  const earlier = closed.slice(0, -recent).findLast(({ gained }) => gained);
  const before = earlier ? candidateOf(campaign, earlier)?.score : baselineScore(campaign);
  const now = lastGain(campaign)?.score;
  const gain = now === undefined || before == null ? 0 : signed(campaign.brief, now - before);
  const usd = campaign.spend.costUsd === null ? null : latest.reduce((sum, { costUsd }) => sum + costUsd, 0);
  const rate = usd && gain > 0 ? `, which is ${formatScore(gain / usd)} per dollar` : "";
  const price = usd === null ? "at an unknown cost" : `for ${formatCost(usd)}`;
  return `The last ${latest.length === 1 ? "experiment" : `${latest.length} experiments`} gained ${gain > 0 ? formatScore(gain) : "nothing"} ${price}${rate}.`;
}

function moreIterations({ brief }: Campaign): number {
  return Math.ceil(half(brief.budget.iterations));
}

/** Enough for the next experiment to fit. */
function moreTime(campaign: Campaign): number {
  return Math.ceil(Math.max(half(wholeTime(campaign)), 2 * (closedExperiments(campaign).at(-1)?.workedMs ?? 0)));
}

function morePrice(campaign: Campaign): number {
  const dear = campaign.experiments.findLast(({ tooDear }) => tooDear === "remainder")?.price ?? 0;
  return Math.max(half(campaign.brief.cost?.campaignBudget ?? 0), dear - priceBudgetLeft(campaign));
}

function half(limit: number | null): number {
  return (limit ?? 0) / 2;
}
