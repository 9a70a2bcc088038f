// What can be done with a finished campaign: a pull request, lessons, a deployment.

import { at } from "../../config/input-error.ts";
import { readChoice } from "../../config/values/choice.ts";
import { describeConfirm } from "../../src/record/resume-words.ts";
import { clipStart } from "../../src/text/clip.ts";
import type { Flags } from "../../src/words/commands.ts";
import type { Card } from "../cards/card.ts";
import { excerpt, longestExcerpt, saying } from "../cards/plain.ts";
import { callerFor, type Desk } from "./desk.ts";

export async function openPullRequest(desk: Desk, user: string, id: string): Promise<Card> {
  const { said, url } = await desk.pullRequests.open(callerFor(desk, user), id);
  return withLink(saying(said), url, "Open the pull request");
}

export async function consoleCard(desk: Desk, user: string): Promise<Card> {
  const link = await desk.consoleLink(callerFor(desk, user));
  return withLink(
    saying("This link signs you in once, within 15 minutes. Keep it to yourself."),
    link,
    "Open the console",
  );
}

export async function confirm(desk: Desk, user: string, id: string): Promise<Card> {
  const errand = { kind: "confirm" } as const;
  return saying(describeConfirm(await desk.service.act(callerFor(desk, user), id, { type: "BeginErrand", errand })));
}

export async function learn(desk: Desk, user: string, id: string): Promise<Card> {
  const { campaign } = await desk.service.act(callerFor(desk, user), id, {
    type: "BeginErrand",
    errand: { kind: "learn" },
  });
  return saying(`Learning from ${campaign.id}. Its channel hears how that goes.`);
}

/** All of it is for admins: a deployment runs on the hub, and its log is the service's own. */
export async function deploy(desk: Desk, user: string, given: string, flags: Flags): Promise<Card> {
  const { service, deployments } = desk;
  const caller = callerFor(desk, user);
  const { id } = await service.campaign(caller, given, "administer");
  if (flags.stop) {
    return saying((await deployments.stop(id)) ? `${id}'s deployment is stopped.` : `${id} is not deployed.`);
  }
  if (flags.logs) return excerpt(`${id}'s log`, clipStart(await deployments.logs(id), longestExcerpt));
  if (flags.status) {
    const status = await deployments.status(id);
    if (!status) return saying(`${id} is not deployed.`);
    return saying(`${id} is ${status.healthy ? "healthy" : "not answering"} at ${status.url}`);
  }
  const target = at("--target", () => readChoice(String(flags.target ?? "local"), ["local", "docker"]));
  await service.act(caller, id, { type: "BeginErrand", errand: { kind: "deploy", target } });
  return saying(`Deploying ${id}. Its channel hears how that goes.`);
}

function withLink(card: Card, link: string | null, label: string): Card {
  return link ? { ...card, parts: [...card.parts, { kind: "text", spans: [{ link, label }] }] } : card;
}
