import type { Campaign } from "../campaign/campaign.ts";
import { type Span, workedMs } from "../campaign/clock.ts";

/** Milliseconds of working time left, or null without a limit. */
export function timeLeft(campaign: Campaign, now: number): number | null {
  const { timeMs } = campaign.brief.budget;
  return timeMs === null ? null : timeMs - timeWorked(campaign, now);
}

export function timeWorked(campaign: Campaign, now: number): number {
  const live = campaign.tasks.flatMap(({ startedAt }): Span[] => (startedAt === null ? [] : [[startedAt, now]]));
  return workedMs(campaign.clock, live);
}

/** Dollars left, or null without a limit. */
export function costLeft(campaign: Campaign): number | null {
  const { costUsd } = campaign.brief.budget;
  return costUsd === null ? null : costUsd - (campaign.spend.costUsd ?? 0);
}
