import type { Campaign } from "../campaign/campaign.ts";
import { type Span, workedMs } from "../campaign/clock.ts";
import type { Session } from "../campaign/tasks.ts";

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

/** How long a session's run may take. One that was answered gets its resume even when nothing is left. */
export function sessionDeadline(campaign: Campaign, session: Session, now: number): number | null {
  const { timeMs } = campaign.brief.budget;
  return timeMs === null ? null : Math.max(timeLeft(campaign, now) ?? 0, timeMs * leastShare(session));
}

/** How many dollars a session's run may spend. */
export function sessionAllowance(campaign: Campaign, session: Session): number | null {
  const { costUsd } = campaign.brief.budget;
  return costUsd === null ? null : Math.max(costLeft(campaign) ?? 0, costUsd * leastShare(session));
}

/** The part of the whole budget that a run gets in any case: an answer deserves acting on, and a score a verdict. */
function leastShare({ role, followUp }: Session): number {
  return role === "judge" || (followUp?.items.length ?? 0) > 0 ? 0.1 : 0.01;
}
