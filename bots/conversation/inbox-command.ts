import { InputError } from "../../lib/errors/input-error.ts";
import type { ChatCommand } from "../../src/commands/chat-command.ts";
import { readInboxWords } from "../../src/commands/inbox-words.ts";
import { listedItems } from "../../src/rules/inbox/waiting.ts";
import { actOnEach } from "../../src/service/act-on.ts";
import { answer, soleCampaign } from "../../src/service/answer.ts";
import { Refused } from "../../src/service/refused.ts";
import { itemJson } from "../../src/views/item-json.ts";
import { describeAnswer } from "../../src/views/resume-words.ts";
import type { Card } from "../cards/card.ts";
import { itemList, maxListed } from "../cards/listings.ts";
import { saying } from "../cards/plain.ts";
import { type BotContext, callerFor } from "./bot-context.ts";
import { deckFor } from "./deck.ts";

/** `/kapso inbox`: the deck, a list, or an act on items. */
export async function inboxCommand(bot: BotContext, user: string, { words, flags }: ChatCommand): Promise<Card> {
  const { service } = bot;
  const caller = callerFor(bot, user);
  const asked = readInboxWords(words, flags);

  if (asked.verb === "reply") {
    const id = asked.campaign ?? (await soleCampaign(service, caller, "waiting"));
    return saying(describeAnswer(await answer(service, caller, id, asked)));
  }
  if (asked.verb === "act") {
    const { said } = await actOnEach(service, caller, asked.campaign, asked.items, asked.act).catch(sayHowToConfirm);
    return saying(said);
  }
  if (!asked.campaign && !flags.all) return deckFor(bot, user, { offset: 0, everything: flags.everyone === true });

  const campaigns = asked.campaign
    ? [await service.campaign(caller, asked.campaign)]
    : await service.list(caller, "all", maxListed);
  const items = campaigns.flatMap((campaign) => {
    const listed = flags.all ? campaign.items.filter(({ deleted }) => !deleted) : listedItems(campaign);
    return listed.map((item) => itemJson(campaign, item));
  });
  // History can be long, so its latest part is what shows.
  return itemList(flags.all ? items.sort((a, b) => b.opened_at.localeCompare(a.opened_at)) : items);
}

function sayHowToConfirm(error: unknown): never {
  const isUnconfirmed = error instanceof Refused && error.code === "needs_confirmation";
  throw isUnconfirmed ? new InputError(`${error.message} To go ahead, add \`--yes\`.`) : error;
}
