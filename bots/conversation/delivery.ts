// What can be done with a finished campaign: a pull request, lessons, a deployment.

import { at } from "../../lib/errors/input-error.ts";
import { clipStart } from "../../lib/text/clip.ts";
import { readChoice } from "../../lib/values/choice.ts";
import type { Flags } from "../../src/operations/build-flags.ts";
import { describeConfirm } from "../../src/views/resume-words.ts";
import type { Card } from "../cards/card.ts";
import { excerpt, maxExcerptLength, saying } from "../cards/plain.ts";
import { type BotContext, callerFor } from "./bot-context.ts";

export async function openPullRequest(bot: BotContext, user: string, id: string): Promise<Card> {
  const { said, url } = await bot.pullRequests.open(callerFor(bot, user), id);
  return withHub(saying(said), url, "Open the pull request");
}

export async function consoleCard(bot: BotContext, user: string): Promise<Card> {
  const link = await bot.consoleLink(callerFor(bot, user));
  return withHub(
    saying("This link signs you in once, within 15 minutes. Keep it to yourself."),
    link,
    "Open the console",
  );
}

export async function confirm(bot: BotContext, user: string, id: string): Promise<Card> {
  const followOn = { kind: "confirm" } as const;
  return saying(
    describeConfirm(await bot.service.act(callerFor(bot, user), id, { type: "BeginErrand", errand: followOn })),
  );
}

export async function learn(bot: BotContext, user: string, id: string): Promise<Card> {
  const { campaign } = await bot.service.act(callerFor(bot, user), id, {
    type: "BeginErrand",
    errand: { kind: "learn" },
  });
  return saying(`Learning from ${campaign.id}. Its channel hears how that goes.`);
}

/** All of it is for admins: a deployment runs on the hub, and its log is the service's own. */
export async function deploy(bot: BotContext, user: string, given: string, flags: Flags): Promise<Card> {
  const { service, deployments } = bot;
  const caller = callerFor(bot, user);
  const { id } = await service.campaign(caller, given, "administer");
  if (flags.stop) {
    return saying((await deployments.stop(id)) ? `${id}'s deployment is stopped.` : `${id} is not deployed.`);
  }
  if (flags.logs) return excerpt(`${id}'s log`, clipStart(await deployments.logs(id), maxExcerptLength));
  if (flags.status) {
    const status = await deployments.status(id);
    if (!status) return saying(`${id} is not deployed.`);
    return saying(`${id} is ${status.healthy ? "healthy" : "not answering"} at ${status.url}`);
  }
  const target = at("--target", () => readChoice(String(flags.target ?? "local"), ["local", "docker"]));
  await service.act(caller, id, { type: "BeginErrand", errand: { kind: "deploy", target } });
  return saying(`Deploying ${id}. Its channel hears how that goes.`);
}

function withHub(card: Card, link: string | null, label: string): Card {
  return link ? { ...card, parts: [...card.parts, { kind: "text", spans: [{ link, label }] }] } : card;
}
