import type { Campaign } from "../../src/model/campaign.ts";
import { bestCandidate } from "../../src/rules/search/ranking.ts";
import { chartOf } from "../cards/chart.ts";
import type { BotContext } from "./bot-context.ts";
import type { Attachment } from "./chat.ts";

/** Under every service's limit for an upload. */
const maxDiffBytes = 4 * 1024 * 1024;

/** What goes with a closing message. A file that cannot be made, as when its folder is gone, must not hold it up. */
export async function resultFiles(bot: BotContext, campaign: Campaign): Promise<Attachment[]> {
  const file = async (name: string, making: Promise<Uint8Array | null>): Promise<Attachment[]> => {
    const content = await making.catch((err: unknown) => bot.log.warn({ err }, `Could not make ${name}`));
    return content ? [{ name, content }] : [];
  };
  const files = [file(`${campaign.id}.png`, chartOf(campaign)), file(`${campaign.id}.diff`, diffOf(bot, campaign))];
  return (await Promise.all(files)).flat();
}

async function diffOf({ diff }: BotContext, campaign: Campaign): Promise<Uint8Array | null> {
  const best = bestCandidate(campaign);
  const whole = Buffer.from(best && campaign.seed ? await diff(campaign, campaign.seed.commit, best.commit) : "");
  if (whole.length <= maxDiffBytes) return whole.length > 0 ? whole : null;
  const cut = `\n[Cut here. \`kapso diff ${campaign.id}\` prints all of it.]\n`;
  return Buffer.concat([whole.subarray(0, maxDiffBytes), Buffer.from(cut)]);
}
