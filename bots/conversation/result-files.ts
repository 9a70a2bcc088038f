import type { Campaign } from "../../src/campaign/campaign.ts";
import { bestCandidate } from "../../src/search/ranking.ts";
import { chartOf } from "../cards/chart.ts";
import type { Attachment } from "./chat.ts";
import type { Desk } from "./desk.ts";

/** Under every service's limit for an upload. */
const largestDiff = 4 * 1024 * 1024;

/** What goes with a closing message. A file that cannot be made, as when its folder is gone, must not hold it up. */
export async function resultFiles(desk: Desk, campaign: Campaign): Promise<Attachment[]> {
  const file = async (name: string, making: Promise<Uint8Array | null>): Promise<Attachment[]> => {
    const content = await making.catch((err: unknown) => desk.log.warn({ err }, `Could not make ${name}`));
    return content ? [{ name, content }] : [];
  };
  const files = [file(`${campaign.id}.png`, chartOf(campaign)), file(`${campaign.id}.diff`, diffOf(desk, campaign))];
  return (await Promise.all(files)).flat();
}

async function diffOf({ diff }: Desk, campaign: Campaign): Promise<Uint8Array | null> {
  const best = bestCandidate(campaign);
  const whole = Buffer.from(best && campaign.seed ? await diff(campaign, campaign.seed.commit, best.commit) : "");
  if (whole.length <= largestDiff) return whole.length > 0 ? whole : null;
  const cut = `\n[Cut here. \`kapso diff ${campaign.id}\` prints all of it.]\n`;
  return Buffer.concat([whole.subarray(0, largestDiff), Buffer.from(cut)]);
}
