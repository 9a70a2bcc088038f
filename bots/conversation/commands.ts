import { InputError } from "../../config/input-error.ts";
import { listedItems } from "../../src/inbox/waiting.ts";
import { itemJson } from "../../src/record/item-json.ts";
import { describeAnswer } from "../../src/record/resume-words.ts";
import { answer, soleCampaign } from "../../src/service/answer.ts";
import { type ChatLine, readChatLine } from "../../src/words/chat-line.ts";
import { readReplyWords } from "../../src/words/reply-words.ts";
import { campaignCard } from "../cards/campaign-card.ts";
import type { Card } from "../cards/card.ts";
import { campaignList, helpCard, itemList, mostListed } from "../cards/listings.ts";
import { saying } from "../cards/plain.ts";
import { build } from "./build.ts";
import type { Interaction } from "./chat.ts";
import { callerFor, type Desk } from "./desk.ts";

/** What follows `/kapso`. */
export async function hearCommand(desk: Desk, asker: Interaction & { text: string }): Promise<void> {
  const line = readChatLine(asker.text);
  if (line.command === "build") return build(desk, asker, line);
  await asker.respond(await cardFor(desk, asker, line));
}

async function cardFor(desk: Desk, asker: Interaction, line: ChatLine): Promise<Card> {
  const { service } = desk;
  const caller = callerFor(desk, asker.user);
  const [first] = line.words;
  switch (line.command) {
    case "status":
      return first
        ? campaignCard(await service.campaign(caller, first))
        : campaignList(await service.list(caller, "all", mostListed));
    case "stop":
    case "pause": {
      if (!first)
        throw new InputError(`Name the campaign: \`/kapso ${line.command} CAMPAIGN\`. \`/kapso status\` lists them.`);
      const { campaign } = await service.act(caller, first, { type: line.command === "stop" ? "Stop" : "Pause" });
      return saying(`${campaign.id} is ${line.command === "stop" ? "stopping" : "pausing"}. Its work is kept.`);
    }
    case "inbox":
      return first?.toLowerCase() === "reply" ? reply(desk, asker, line) : inbox(desk, asker, line);
    default:
      return helpCard(first);
  }
}

async function inbox(desk: Desk, asker: Interaction, { words: [id], flags }: ChatLine): Promise<Card> {
  const caller = callerFor(desk, asker.user);
  const campaigns = id
    ? [await desk.service.campaign(caller, id)]
    : await desk.service.list(caller, flags.all ? "all" : "waiting", mostListed + 1);
  return itemList(
    campaigns.flatMap((campaign) =>
      (flags.all ? campaign.items : listedItems(campaign)).map((item) => itemJson(campaign, item)),
    ),
  );
}

async function reply(desk: Desk, asker: Interaction, { words, flags }: ChatLine): Promise<Card> {
  const caller = callerFor(desk, asker.user);
  const { campaign, item, note } = readReplyWords(words.slice(1));
  const id = campaign ?? (await soleCampaign(desk.service, caller, "waiting"));
  return saying(
    describeAnswer(await answer(desk.service, caller, id, { item, note, allowSecret: flags.yes === true })),
  );
}
