import { InputError } from "../../config/input-error.ts";
import { describeAnswer } from "../../src/record/resume-words.ts";
import { traceJson } from "../../src/record/trace.ts";
import { traceText } from "../../src/record/trace-words.ts";
import { clip, clipStart } from "../../src/text/clip.ts";
import { type ChatLine, readChatLine } from "../../src/words/chat-line.ts";
import { campaignCard } from "../cards/campaign-card.ts";
import type { Card } from "../cards/card.ts";
import { campaignList, helpCard, mostListed, solutionCard } from "../cards/listings.ts";
import { excerpt, longestExcerpt, saying } from "../cards/plain.ts";
import { build } from "./build.ts";
import type { Interaction } from "./chat.ts";
import { confirm, consoleCard, deploy, learn, openPullRequest } from "./delivery.ts";
import { callerFor, type Desk } from "./desk.ts";
import { inboxCommand } from "./inbox-command.ts";

/** What follows `/kapso`. */
export async function hearCommand(desk: Desk, asker: Interaction & { text: string; line?: ChatLine }): Promise<void> {
  const line = asker.line ?? readChatLine(asker.text);
  if (line.command === "build") return build(desk, asker, line);
  await asker.respond(await cardFor(desk, asker.user, line));
}

async function cardFor(desk: Desk, user: string, line: ChatLine): Promise<Card> {
  const { service } = desk;
  const { command, words, flags } = line;
  const caller = callerFor(desk, user);
  const [id, ...rest] = words;
  if (command === "help") return helpCard(id);
  if (command === "inbox") return inboxCommand(desk, user, line);
  if (command === "console") return consoleCard(desk, user);
  if (command === "status" && !id) return campaignList(await service.list(caller, "all", mostListed));
  if (!id) throw new InputError(`Name the campaign: \`/kapso ${command} CAMPAIGN\`. \`/kapso status\` lists them.`);

  const campaign = await service.campaign(caller, id);
  const label = `${campaign.id} ${command}`;
  switch (command) {
    case "stop":
      await service.act(caller, id, { type: "Stop" });
      return saying(`${campaign.id} is stopping. Its work is kept.`);
    case "pause":
      await service.act(caller, id, { type: "Pause" });
      return saying(`${campaign.id} is pausing. Its work is kept.`);
    case "mute":
      await service.act(caller, id, { type: "Mute", muted: true });
      return saying(`${campaign.id}'s notices now go only to the inbox.`);
    case "unmute":
      await service.act(caller, id, { type: "Mute", muted: false });
      return saying(`${campaign.id}'s notices come to the channel again.`);
    case "say": {
      const said = { text: rest.join(" "), item: null, origin: null, allowSecret: flags.yes === true };
      return saying(describeAnswer(await service.act(caller, id, { type: "Say", ...said })));
    }
    case "pr":
      return openPullRequest(desk, user, id);
    case "confirm":
      return confirm(desk, user, id);
    case "learn":
      return learn(desk, user, id);
    case "deploy":
      return deploy(desk, user, id, flags);
    case "explain":
      return solutionCard(campaign);
    case "trace":
      return excerpt(label, clipStart(traceText(traceJson(campaign)), longestExcerpt));
    case "diff":
      return excerpt(label, clip(await service.diff(caller, id), longestExcerpt) || "No candidate is valid yet.");
    default:
      return campaignCard(campaign);
  }
}
