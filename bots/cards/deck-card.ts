import { itemTitle } from "../../src/record/item-words.ts";
import type { Deck } from "../../src/service/deck.ts";
import { oneLine, plural } from "../../src/text/clip.ts";
import { action, deckPlace } from "./actions.ts";
import type { Audience } from "./audience.ts";
import type { Button, Card, Part } from "./card.ts";
import { itemCard } from "./item-card.ts";
import { saying } from "./plain.ts";

export interface DeckView {
  everything: boolean;
  audience: Audience;
  /** What came of the last press. */
  said: string | null;
  /** Whether the service can show a card whole. */
  fits(card: Card): boolean;
}

export function emptyDeck({ running }: Deck, said: string | null): Card {
  const line = `Nothing is waiting on you. ${plural(running, "campaign")} ${running === 1 ? "is" : "are"} running.`;
  return saying(said ? `${oneLine(said, 300)}\n${line}` : line);
}

/** One card, its place in the deck, the way to its neighbours and the names of those that follow. */
export function deckCard(deck: Deck, top: Deck["cards"][number], { everything, audience, said, fits }: DeckView): Card {
  const { offset, total, unread, cards } = deck;
  const card = itemCard(top.campaign, top.item, audience, { place: deckPlace(offset, everything) });
  const move = (label: string, to: number): Button[] =>
    to >= 0 && to < total ? [{ label, action: action("deck", deckPlace(to, everything)) }] : [];
  const note = (text: string): Part => ({ kind: "note", spans: [text] });
  const following = cards.slice(1).map(({ item }) => note(`Then: ${itemTitle(item)}: ${oneLine(item.subject, 60)}`));

  const parts = [
    ...(said ? [note(oneLine(said, 300))] : []),
    note(`${offset + 1} of ${total} · ${unread} unread`),
    ...card.parts,
    ...following,
  ];
  const moves = [...move("Previous", offset - 1), ...move("Next", offset + 1)];
  const whole = { summary: card.summary, parts, buttons: [...(card.buttons ?? []), ...moves] };
  if (fits(whole)) return whole;
  // A private card can have no file, and nobody should approve what they cannot read to the end.
  const buttons = whole.buttons.filter((button) => !button.action.startsWith("item:approve"));
  return {
    ...whole,
    parts: [note("This is cut short. Its card in the channel has the whole text attached."), ...parts],
    buttons,
  };
}
