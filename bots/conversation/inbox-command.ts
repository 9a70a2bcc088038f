import { InputError } from "../../config/input-error.ts";
import { listedItems } from "../../src/inbox/waiting.ts";
import { itemJson } from "../../src/record/item-json.ts";
import { describeAnswer } from "../../src/record/resume-words.ts";
import { actOnEach } from "../../src/service/act-on.ts";
import { answer, soleCampaign } from "../../src/service/answer.ts";
import { Refused } from "../../src/service/refused.ts";
import type { ChatLine } from "../../src/words/chat-line.ts";
import { readInboxWords } from "../../src/words/inbox-words.ts";
import type { Card } from "../cards/card.ts";
import { itemList, mostListed } from "../cards/listings.ts";
import { saying } from "../cards/plain.ts";
import { deckFor } from "./deck.ts";
import { callerFor, type Desk } from "./desk.ts";

/** `/kapso inbox`: the deck, a list, or an act on items. */
export async function inboxCommand(desk: Desk, user: string, { words, flags }: ChatLine): Promise<Card> {
  const { service } = desk;
  const caller = callerFor(desk, user);
  const asked = readInboxWords(words, flags);

  if (asked.verb === "reply") {
    const id = asked.campaign ?? (await soleCampaign(service, caller, "waiting"));
    return saying(describeAnswer(await answer(service, caller, id, asked)));
  }
  if (asked.verb === "act") {
    const { said } = await actOnEach(service, caller, asked.campaign, asked.items, asked.act).catch(sayHowToConfirm);
    return saying(said);
  }
  if (!asked.campaign && !flags.all) return deckFor(desk, user, { offset: 0, everything: flags.everyone === true });

  const campaigns = asked.campaign
    ? [await service.campaign(caller, asked.campaign)]
    : await service.list(caller, "all", mostListed);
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
