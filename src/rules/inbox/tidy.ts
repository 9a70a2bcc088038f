import type { Actor } from "../../model/actor.ts";
import type { Campaign } from "../../model/campaign.ts";
import { type Decision, record, refuse } from "../../model/decision.ts";
import type { Event } from "../../model/events.ts";
import { isDecision, takesReply } from "../../model/items.ts";
import { alreadySettled, noSuchItem, wrongKind } from "./refusals.ts";
import { plainReply, reply } from "./replies.ts";

export type Acknowledge = { type: "Acknowledge"; item: number; reason?: string };
export type Delete = { type: "Delete"; items: number[]; confirmed: boolean };

/** "Seen, and nothing more to do." It never settles what an agent or a job is waiting for. */
export function acknowledge(campaign: Campaign, { item: number, reason }: Acknowledge): Decision {
  const item = campaign.items[number - 1];
  if (!item) return noSuchItem(campaign, number);
  if (takesReply(item) || isDecision(item)) return wrongKind(campaign, item, "acknowledged");
  if (item.state !== "open") return alreadySettled(campaign, item);
  return record({ type: "ItemSettled", item: number, state: "acknowledged", reason });
}

/** An open question or request is declined first, so that nothing is left stopped with no way to start it. */
export function deleteItems(campaign: Campaign, { items, confirmed }: Delete, by: Actor | null): Decision {
  const events: Event[] = [];
  for (const number of new Set(items)) {
    const item = campaign.items[number - 1];
    if (!item) return noSuchItem(campaign, number);
    if (item.state === "open") {
      if (isDecision(item)) return wrongKind(campaign, item, "deleted while it is open");
      if (takesReply(item) && !confirmed) {
        return refuse(
          "needs_confirmation",
          `${campaign.id} #${number} is open. Deleting it declines it, and the agent goes on without.`,
        );
      }
      const settled = takesReply(item)
        ? reply(campaign, plainReply(number, "declined"), by)
        : acknowledge(campaign, { type: "Acknowledge", item: number });
      if ("refusal" in settled) return settled;
      events.push(...settled.events);
    }
    if (!item.deleted) events.push({ type: "ItemDeleted", item: number });
  }
  return record(...events);
}
