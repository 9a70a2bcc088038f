import { type Campaign, itemOf } from "../campaign/campaign.ts";
import { type DeckEntry, hasLapsed, inDeckOf, readDeckEntry } from "../inbox/deck.ts";
import { isDecision } from "../inbox/items.ts";
import { type Caller, permit } from "../people/rights.ts";
import { itemJson } from "../record/item-json.ts";
import type { ItemJson } from "../record/shapes.ts";
import type { Context } from "./context.ts";
import { accepted } from "./refused.ts";

export interface DeckPage {
  offset: number;
  limit: number;
  /** For an admin: everyone's items. */
  everything: boolean;
}

/** What needs one person, in the order to deal with it. The counts are of the whole deck. */
export interface Deck {
  cards: { campaign: Campaign; item: ItemJson; unread: boolean }[];
  /** Where the page begins. It moves back when the deck has shrunk. */
  offset: number;
  total: number;
  unread: number;
  decisions: number;
  running: number;
}

export async function deckOf(context: Context, caller: Caller, page: DeckPage): Promise<Deck> {
  const { log, campaigns } = context;
  const settings = context.settings();
  const { name } = accepted(permit(settings, caller, "read", { project: null }));
  const [stored, marks, running] = await Promise.all([log.deck(), log.readMarks(name), log.size("live")]);

  const all = stored.map(readDeckEntry);
  const isTheirs = inDeckOf(settings, caller, page.everything);
  const theirs = all.filter((entry) => isTheirs(entry) && !hasLapsed(entry, context.now()));
  const read = new Set(marks);
  const isUnread = (entry: DeckEntry): boolean => !read.has(idOf(entry));

  // A mark is of no use once its item has left the deck.
  const present = new Set(marks.length > 0 ? all.map(idOf) : []);
  await log.mark(
    name,
    marks.filter((mark) => !present.has(mark)),
    false,
  );

  const offset = page.offset < theirs.length ? page.offset : Math.max(0, theirs.length - 1);
  const cards = theirs.slice(offset, offset + page.limit).map(async (entry) => {
    const campaign = await campaigns.get(entry.campaign);
    return { campaign, item: itemJson(campaign, itemOf(campaign, entry.number)), unread: isUnread(entry) };
  });
  return {
    cards: await Promise.all(cards),
    offset,
    total: theirs.length,
    unread: theirs.filter(isUnread).length,
    decisions: theirs.filter(isDecision).length,
    running,
  };
}

function idOf({ campaign, number }: DeckEntry): string {
  return `${campaign}.${number}`;
}
