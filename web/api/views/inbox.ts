import { itemOf } from "../../../src/campaign/campaign.ts";
import { inDeckOf, pileOf } from "../../../src/inbox/deck.ts";
import type { Item } from "../../../src/inbox/items.ts";
import type { Deck } from "../../../src/service/deck.ts";
import type { Visit } from "../../desk.ts";
import type { ApiItem, History, Inbox } from "../shapes.ts";
import { itemViewer } from "./item.ts";
import { campaignsFrom, type Page } from "./jobs.ts";

/** A cursor names the next page's first item. If that has left the deck, the page starts over, so none is missed. */
export async function inboxPage(
  visit: Visit,
  { cursor, limit, everyone }: Page & { everyone: boolean },
): Promise<Inbox> {
  const deck = await visit.service.deck(visit.caller, { offset: cursor ?? 0, limit: limit + 1, everything: everyone });
  return inboxOf(visit, deck, limit);
}

/** The deck's page holds one card more than the limit, to name the next. */
export async function inboxOf(visit: Visit, deck: Deck, limit: number): Promise<Inbox> {
  const view = await itemViewer(visit);
  return {
    items: deck.cards.slice(0, limit).map(({ campaign, item }) => view(campaign, itemOf(campaign, item.number))),
    unread: deck.unread,
    total: deck.total,
    decisions: deck.decisions,
    next_cursor: deck.cards[limit]?.item.id ?? null,
  };
}

/** A filter that matches little must not make one request read every campaign. */
const mostScanned = 500;

/** What was or would be in the person's deck, and what they settled. */
export async function historyPage(
  visit: Visit,
  { cursor, limit, everyone, state }: Page & { everyone: boolean; state?: Item["state"] },
): Promise<History> {
  const view = await itemViewer(visit);
  const isTheirs = inDeckOf(visit.settings(), visit.caller, everyone);
  const [first, number] = cursor?.split(".") ?? [];
  const items: ApiItem[] = [];
  let scanned = 0;

  for await (const campaign of campaignsFrom(visit, first)) {
    const { id } = campaign;
    if (++scanned > mostScanned) return { items, next_cursor: id };
    for (const item of campaign.items.slice(0, id === first && number ? Number(number) : undefined).reverse()) {
      const settledIt = "person" in visit.caller && item.settledBy?.name === visit.caller.person;
      const shows = settledIt || isTheirs(pileOf(campaign, item));
      if (!shows || item.deleted || (state && item.state !== state)) continue;
      if (items.length === limit) return { items, next_cursor: `${id}.${item.number}` };
      items.push(view(campaign, item));
    }
  }
  return { items, next_cursor: null };
}
