import { audienceOf } from "../cards/audience.ts";
import type { Card } from "../cards/card.ts";
import { deckCard, emptyDeck } from "../cards/deck-card.ts";
import { callerFor, type Desk, linkToCard } from "./desk.ts";

interface Looking {
  offset: number;
  everything: boolean;
  said?: string;
  /** A home page is opened in passing. It lists more, and marks nothing as read. */
  atHome?: boolean;
}

export async function deckFor(desk: Desk, user: string, { offset, everything, said, atHome }: Looking): Promise<Card> {
  const { service, chat } = desk;
  const caller = callerFor(desk, user);
  const deck = await service.deck(caller, { offset, limit: atHome ? 10 : 3, everything });
  const [top] = deck.cards;
  if (!top) return emptyDeck(deck, said ?? null);

  if (top.unread && !atHome) await service.markRead(caller, top.campaign.id, top.item.number);
  const audience = audienceOf(desk.settings(), top.campaign, chat.service, await linkToCard(desk, top.campaign));
  return deckCard(deck, top, { everything, audience, said: said ?? null, fits: chat.fits });
}
