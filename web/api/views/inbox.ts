import { itemOf } from "../../../src/campaign/campaign.ts";
import { inDeckOf } from "../../../src/inbox/deck.ts";
import type { Item } from "../../../src/inbox/items.ts";
import type { Deck } from "../../../src/service/deck.ts";
import type { Visit } from "../../desk.ts";
import type { ApiItem, History, Inbox } from "../shapes.ts";
import { itemView, itemViewer } from "./item.ts";
import type { Page } from "./jobs.ts";
import { scan } from "./scan.ts";

/** A cursor names the next page's first item. If that has left the deck, the page starts over, so none is missed. */
export async function inboxPage(
  visit: Visit,
  { cursor, limit, everyone }: Page & { everyone: boolean },
): Promise<Inbox> {
  const deck = await visit.service.deck(visit.caller, { offset: cursor ?? 0, limit: limit + 1, everything: everyone });
  return inboxOf(visit, deck, limit);
}

/** The deck's page holds one card more than the limit, to name the next. */
export function inboxOf(visit: Visit, deck: Deck, limit: number): Inbox {
  return {
    items: deck.cards
      .slice(0, limit)
      .map(({ campaign, item, unread }) => itemView(visit, campaign, itemOf(campaign, item.number), unread)),
    unread: deck.unread,
    total: deck.total,
    decisions: deck.decisions,
    next_cursor: deck.cards[limit]?.item.id ?? null,
  };
}

/** What was or would be in the person's deck, and what they settled. Only the page's own campaigns are loaded. */
export async function historyPage(
  visit: Visit,
  { cursor, limit, everyone, state }: Page & { everyone: boolean; state?: Item["state"] },
): Promise<History> {
  const { caller } = visit;
  const isTheirs = inDeckOf(visit.settings(), caller, everyone);
  const [first, firstNumber] = cursor?.split(".") ?? [];
  const { campaigns, beyond } = await scan(visit, "all", first);
  const view = await itemViewer(visit);
  const items: ApiItem[] = [];

  for await (const { id, items: all } of campaigns) {
    const upTo = id === first && firstNumber ? Number(firstNumber) : Number.POSITIVE_INFINITY;
    const shown = all.filter((item) => {
      if (item.number > upTo || (state && item.state !== state)) return false;
      const settledIt = "person" in caller && item.settledBy?.name === caller.person;
      return settledIt || isTheirs(item.partition);
    });
    if (shown.length === 0) continue;

    const campaign = await visit.campaigns.get(id);
    for (const { number } of shown.reverse()) {
      if (items.length === limit) return { items, next_cursor: `${id}.${number}` };
      items.push(view(campaign, itemOf(campaign, number)));
    }
  }
  return { items, next_cursor: beyond };
}
