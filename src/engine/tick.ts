import type { Campaign } from "../model/campaign.ts";
import { type Decision, record } from "../model/decision.ts";
import type { Event } from "../model/events.ts";
import type { ItemOf } from "../model/items.ts";
import { type Funds, reservationFrom } from "../rules/approvals/caps.ts";
import { nextReminder } from "../rules/inbox/reminders.ts";

/** An event that is recorded automatically at a given time. */
interface Timed {
  at: number;
  event(now: number, funds?: Funds): Event;
}

const dayMs = 24 * 3600_000;

export function nextTick(campaign: Campaign): number | null {
  const times = timedIn(campaign).map(({ at }) => at);
  return times.length > 0 ? Math.min(...times) : null;
}

export function tick(campaign: Campaign, now: number, funds?: Funds): Decision {
  return record(...timedIn(campaign).flatMap(({ at, event }) => (at <= now ? [event(now, funds)] : [])));
}

function timedIn(campaign: Campaign): Timed[] {
  const timed = campaign.items.flatMap((item): Timed[] => {
    if (item.state !== "open") return [];
    const settle = (at: number, event: Event): Timed[] => [{ at, event: () => event }];
    if (item.kind === "tool_call") {
      return settle(item.expiresAt, { type: "ItemSettled", item: item.number, state: "expired" });
    }
    if (item.kind === "job_start" && item.held === "cap") return [capCheck(campaign, item)];
    const retryAt =
      item.kind === "failed" && !campaign.callback && item.openedAt === campaign.stop?.at
        ? item.fault.retryAt
        : undefined;
    return retryAt === undefined ? [] : settle(Math.max(retryAt, item.openedAt + 1000), { type: "CampaignResumed" });
  });
  const reminder = nextReminder(campaign);
  return reminder ? [...timed, reminder] : timed;
}

/** A cap is looked at again at midnight, and ever less often until then while only reservations are in the way. */
function capCheck(campaign: Campaign, { number: item, openedAt, checkedAt, mayClear }: ItemOf<"job_start">): Timed {
  const midnight = (Math.floor(openedAt / dayMs) + 1) * dayMs;
  const last = checkedAt ?? openedAt;
  const released = (reason: string): Event => ({ type: "ItemSettled", item, state: "approved", reason });
  return {
    at: mayClear ? Math.min(midnight, last + Math.max(30_000, Math.round((last - openedAt) / 4))) : midnight,
    event(now, funds) {
      if (now >= midnight) return released("A new day began.");
      return !funds || reservationFrom(campaign, funds) !== null
        ? released("The cap has room again.")
        : { type: "CapChecked", item };
    },
  };
}
