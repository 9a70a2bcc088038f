import { InputError } from "../../lib/errors/input-error.ts";
import { clip, clipStart } from "../../lib/text/clip.ts";
import { type ChatCommand, readChatCommand } from "../../src/commands/chat-command.ts";
import { describeAnswer } from "../../src/views/resume-words.ts";
import { traceJson } from "../../src/views/trace.ts";
import { traceText } from "../../src/views/trace-words.ts";
import { campaignCard } from "../cards/campaign-card.ts";
import type { Card } from "../cards/card.ts";
import { campaignList, helpCard, maxListed, solutionCard } from "../cards/listings.ts";
import { excerpt, maxExcerptLength, saying } from "../cards/plain.ts";
import { type BotContext, callerFor } from "./bot-context.ts";
import { build } from "./build.ts";
import type { Interaction } from "./chat.ts";
import { confirm, consoleCard, deploy, learn, openPullRequest } from "./delivery.ts";
import { inboxCommand } from "./inbox-command.ts";

/** What follows `/kapso`. */
export async function onCommand(
  bot: BotContext,
  asker: Interaction & { text: string; line?: ChatCommand },
): Promise<void> {
  const line = asker.line ?? readChatCommand(asker.text);
  if (line.command === "build") return build(bot, asker, line);
  await asker.respond(await cardFor(bot, asker.user, line));
}

async function cardFor(bot: BotContext, user: string, line: ChatCommand): Promise<Card> {
  const { service } = bot;
  const { command, words, flags } = line;
  const caller = callerFor(bot, user);
  const [id, ...rest] = words;
  if (command === "help") return helpCard(id);
  if (command === "inbox") return inboxCommand(bot, user, line);
  if (command === "console") return consoleCard(bot, user);
  if (command === "status" && !id) return campaignList(await service.list(caller, "all", maxListed));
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
      return openPullRequest(bot, user, id);
    case "confirm":
      return confirm(bot, user, id);
    case "learn":
      return learn(bot, user, id);
    case "deploy":
      return deploy(bot, user, id, flags);
    case "explain":
      return solutionCard(campaign);
    case "trace":
      return excerpt(label, clipStart(traceText(traceJson(campaign)), maxExcerptLength));
    case "diff":
      return excerpt(label, clip(await service.diff(caller, id), maxExcerptLength) || "No candidate is valid yet.");
    default:
      return campaignCard(campaign);
  }
}
