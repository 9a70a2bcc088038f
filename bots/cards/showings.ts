import { type Campaign, itemOf } from "../../src/campaign/campaign.ts";
import type { Item } from "../../src/inbox/items.ts";
import { campaignCard } from "./campaign-card.ts";
import type { Card } from "./card.ts";
import { closingCard } from "./closing-card.ts";
import { receiptCard } from "./receipt-card.ts";
import { requestCard, requestHeadline } from "./request-card.ts";

/** A card and where it belongs. */
export interface Showing {
  /** Names it in the log and in its marker, so a spelling never changes. */
  key: string;
  /** The key of its thread's root, or null for the channel. */
  under: string | null;
  card: Card;
  /** Whether someone needs it in order to act. Such a card is posted again when it is deleted. */
  vital: boolean;
  reactions?: ("✅" | "❌")[];
}

/** All that the chat should show of a campaign, roots before their threads. */
export function showings(campaign: Campaign, owner: string[]): Showing[] {
  const { stop } = campaign;
  const closing: Showing[] =
    stop && stop.reason !== "waiting_for_user"
      ? [{ key: `closing/${stop.version}`, under: null, card: closingCard(campaign, owner), vital: false }]
      : [];
  return [
    { key: "campaign", under: null, card: campaignCard(campaign), vital: true },
    ...campaign.items.flatMap((item) => itemShowings(campaign, item, owner)),
    ...closing,
  ];
}

/** The items that share the thread under `headline/<first>`, oldest first. */
export function itemsInThread(campaign: Campaign, first: number): Item[] {
  return campaign.items.filter((item) => firstOfThread(campaign, item) === first);
}

function firstOfThread(campaign: Campaign, item: Item): number {
  return item.previous === null ? item.number : firstOfThread(campaign, itemOf(campaign, item.previous));
}

function itemShowings(campaign: Campaign, item: Item, owner: string[]): Showing[] {
  const under = `headline/${firstOfThread(campaign, item)}`;
  const vital = item.state === "open";
  const receipts = campaign.messages
    .filter((message) => message.item === item.number)
    .map((message) => ({
      key: `receipt/${message.number}`,
      under,
      card: receiptCard(campaign, message),
      vital: false,
    }));
  const thread: Showing[] = [
    { key: `item/${item.number}`, under, card: requestCard(campaign, item, owner), vital, reactions: ["✅", "❌"] },
    ...receipts,
  ];
  if (item.previous !== null) return thread;

  const latest = itemsInThread(campaign, item.number).at(-1) ?? item;
  const headline = requestHeadline(campaign, item, latest, owner);
  return [{ key: under, under: null, card: headline, vital: latest.state === "open" }, ...thread];
}
