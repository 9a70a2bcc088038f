import { InputError } from "../../lib/errors/input-error.ts";
import type { ChatCommand } from "../../src/commands/chat-command.ts";
import { readInboxWords } from "../../src/commands/inbox-words.ts";
import { soleCampaign } from "../../src/service/answer.ts";
import { Refused } from "../../src/service/refused.ts";
import type { Card } from "../cards/card.ts";
import { itemList, maxListed } from "../cards/listings.ts";
import { saying } from "../cards/plain.ts";
import { type BotContext, call, callerFor } from "./bot-context.ts";
import { deckFor } from "./deck.ts";

/** `/kapso inbox`: the deck, a list, or an act on items. */
export async function inboxCommand(bot: BotContext, user: string, { words, flags }: ChatCommand): Promise<Card> {
  const { service } = bot;
  const caller = callerFor(bot, user);
  const asked = readInboxWords(words, flags);

  if (asked.verb === "reply") {
    const id = asked.campaign ?? (await soleCampaign(service, caller, "waiting"));
    const { item, note, allowSecret } = asked;
    return saying((await call(bot, user, "answer", { id, item, note, allowSecret })).said);
  }
  if (asked.verb === "act") {
    const { campaign: id, items, act } = asked;
    return saying((await call(bot, user, "act_on_items", { id, items, act }).catch(sayHowToConfirm)).said);
  }
  if (!asked.campaign && !flags.all) return deckFor(bot, user, { offset: 0, everything: flags.everyone === true });

  const { items } = await call(bot, user, "list_items", {
    id: asked.campaign,
    all: flags.all === true,
    limit: maxListed,
  });
  // History can be long, so its latest part is what shows.
  return itemList(flags.all ? items.sort((a, b) => b.opened_at.localeCompare(a.opened_at)) : items);
}

function sayHowToConfirm(error: unknown): never {
  const isUnconfirmed = error instanceof Refused && error.code === "needs_confirmation";
  throw isUnconfirmed ? new InputError(`${error.message} To go ahead, add \`--yes\`.`) : error;
}
