import { InputError } from "../../config/input-error.ts";
import { solutionRows } from "../../src/record/explain.ts";
import { describeAnswer } from "../../src/record/resume-words.ts";
import { solutionJson } from "../../src/record/solution-json.ts";
import { traceJson, traceText } from "../../src/record/trace.ts";
import { clip, clipStart } from "../../src/text/clip.ts";
import { type ChatLine, readChatLine } from "../../src/words/chat-line.ts";
import { campaignCard } from "../cards/campaign-card.ts";
import type { Card } from "../cards/card.ts";
import { campaignList, helpCard, mostListed } from "../cards/listings.ts";
import { saying } from "../cards/plain.ts";
import { build } from "./build.ts";
import type { Interaction } from "./chat.ts";
import { consoleCard, deploy, learn, openPullRequest } from "./delivery.ts";
import { callerFor, type Desk } from "./desk.ts";
import { inboxCommand } from "./inbox-command.ts";

/** A private answer can have no file, so a long text shows only this much. */
const longestExcerpt = 2500;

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
  const excerpt = (value: string): Card => ({
    summary: `${campaign.id} ${command}`,
    parts: [{ kind: "row", label: `${campaign.id} ${command}`, value, code: true }],
  });
  switch (command) {
    case "stop":
    case "pause":
      await service.act(caller, id, { type: command === "stop" ? "Stop" : "Pause" });
      return saying(`${campaign.id} is ${command === "stop" ? "stopping" : "pausing"}. Its work is kept.`);
    case "mute":
    case "unmute":
      await service.act(caller, id, { type: "Mute", muted: command === "mute" });
      return saying(
        `${campaign.id}'s notices ${command === "mute" ? "now go only to the inbox" : "come to the channel again"}.`,
      );
    case "say": {
      const message = {
        type: "Say",
        text: rest.join(" "),
        item: null,
        origin: null,
        allowSecret: flags.yes === true,
      } as const;
      return saying(describeAnswer(await service.act(caller, id, message)));
    }
    case "pr":
      return openPullRequest(desk, user, id);
    case "learn":
      return learn(desk, user, id);
    case "deploy":
      return deploy(desk, user, id, flags);
    case "explain":
      return {
        summary: campaign.id,
        parts: solutionRows(solutionJson(campaign)).map(([label, value]) => ({ kind: "row", label, value })),
      };
    case "trace":
      return excerpt(clipStart(traceText(traceJson(campaign)), longestExcerpt));
    case "diff":
      return excerpt(clip(await service.diff(caller, id), longestExcerpt) || "No candidate is valid yet.");
    default:
      return campaignCard(campaign);
  }
}
