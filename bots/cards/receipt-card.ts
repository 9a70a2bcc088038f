import { oneLine } from "../../lib/text/clip.ts";
import { type Campaign, sessionOf } from "../../src/model/campaign.ts";
import type { Message } from "../../src/model/items.ts";
import { describeReceipt } from "../../src/rules/inbox/receipts.ts";
import { sessionName } from "../../src/views/item-json.ts";
import type { Card, Part } from "./card.ts";

/** Tells a person that their message is stored, and what happens next. */
export function receiptCard(campaign: Campaign, message: Message): Card {
  const { by, origin, text, receipt, editedTooLate } = message;
  const door = by.door === campaign.home?.service ? "" : ` (${by.door})`;
  const line = `Got it, ${by.name}${door}. ${describeReceipt(campaign, receipt)}`;
  const parts: Part[] = [{ kind: "text", spans: [oneLine(line, 1500)] }];
  // The thread cannot see a reply that came through a button or another door.
  if (origin === null && text) parts.push({ kind: "row", label: "reply", value: text });
  const [taker] = message.handedTo;
  if (taker !== undefined && (receipt.next === "next_turn" || receipt.next === "next_session")) {
    parts.push({ kind: "note", spans: [`Session ${sessionName(campaign, sessionOf(campaign, taker))} has it now.`] });
  }
  if (editedTooLate) {
    const late = "The edit came too late: the agent already has the first version. Send the change as a new message.";
    parts.push({ kind: "note", spans: [late] });
  }
  return { summary: oneLine(line, 200), parts };
}
