import { nextReminder } from "../inbox/reminders.ts";
import type { Campaign } from "./campaign.ts";
import { type Decision, record } from "./decision.ts";
import type { Event } from "./events.ts";

/** Something that happens when its time comes, with nobody's help. */
interface Timed {
  at: number;
  event(now: number): Event | null;
}

const dayMs = 24 * 3600_000;

export function nextTick(campaign: Campaign): number | null {
  const times = timedIn(campaign).map(({ at }) => at);
  return times.length > 0 ? Math.min(...times) : null;
}

export function tick(campaign: Campaign, now: number): Decision {
  return record(...timedIn(campaign).flatMap(({ at, event }) => (at <= now && event(now)) || []));
}

function timedIn(campaign: Campaign): Timed[] {
  const timed = campaign.items.flatMap((item): Timed[] => {
    if (item.state !== "open") return [];
    const settle = (at: number, event: Event): Timed[] => [{ at, event: () => event }];
    if (item.kind === "tool_call")
      return settle(item.expiresAt, { type: "ItemSettled", item: item.number, state: "expired" });
    if (item.kind === "job_start" && item.held === "cap") {
      const midnight = (Math.floor(item.openedAt / dayMs) + 1) * dayMs;
      return settle(midnight, {
        type: "ItemSettled",
        item: item.number,
        state: "approved",
        reason: "A new day began.",
      });
    }
    const retryAt = item.kind === "failed" && !campaign.callback ? item.fault.retryAt : undefined;
    return retryAt === undefined ? [] : settle(Math.max(retryAt, item.openedAt + 1000), { type: "CampaignResumed" });
  });
  const reminder = nextReminder(campaign);
  return reminder ? [...timed, reminder] : timed;
}
