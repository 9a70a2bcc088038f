import { oneLine } from "../../../lib/text/clip.ts";
import type { Actor } from "../../model/actor.ts";
import { type Campaign, itemOf, unclosedSessions } from "../../model/campaign.ts";
import { type Item, type Receipt, subjectOf } from "../../model/items.ts";
import { callerNeeded } from "./waiting.ts";

/** What will come of a reply to this item. It is fixed when the reply is stored, and not rewritten later. */
export function receiptFor(campaign: Campaign, item: Item, by: Actor | null): Receipt {
  const askers = unclosedSessions(campaign).filter((session) => session.asked.includes(item.number));
  const awaited = new Set(askers.flatMap((session) => session.waitingOn));
  const stillOpen = [...awaited].filter((other) => other !== item.number && itemOf(campaign, other).state === "open");
  const first = item.settledBy && item.settledBy.name !== by?.name ? item.settledBy.name : null;
  const receipt = (next: Receipt["next"]): Receipt => ({ next, stillOpen, first });

  if (stillOpen.length > 0) return receipt("other_items");
  const stop = campaign.halting ?? campaign.stop;
  if (stop && stop.reason !== "waiting_for_user") return receipt("held");
  if (stop && campaign.callback) return receipt("caller");
  const [asker] = askers;
  if (!asker) return receipt("next_session");
  if (asker.state !== "running") return receipt("resume");
  const stillClosing = asker.waitingOn.some((number) => !asker.followUp?.items.includes(number));
  return receipt(stillClosing ? "resume_after_close" : "next_turn");
}

export function describeReceipt(campaign: Campaign, { next, stillOpen, first }: Receipt): string {
  const second = first ? `${first} answered first, and the agent gets both. ` : "";
  return second + whatHappensNext(campaign, next, stillOpen);
}

function whatHappensNext(campaign: Campaign, next: Receipt["next"], stillOpen: number[]): string {
  switch (next) {
    case "other_items": {
      const names = stillOpen
        .map((number) => `#${number} ${oneLine(subjectOf(itemOf(campaign, number)), 100)}`)
        .join(", ");
      return `Still open: ${names}. The session resumes after the last reply.`;
    }
    case "resume":
      return "The session resumes now, where it left off.";
    case "resume_after_close":
      return "The session is still saving its work, and resumes as soon as it has.";
    case "next_turn":
      return "The session is already running, and gets this on its next turn.";
    case "next_session":
      return "The next session gets this.";
    case "caller":
      return `It is stored. ${callerNeeded(campaign)}`;
    case "held":
      return `${campaign.id} is not running. The agent gets this only if it is resumed.`;
  }
}
