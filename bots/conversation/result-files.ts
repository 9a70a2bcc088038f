import type { Campaign } from "../../src/campaign/campaign.ts";
import { bestCandidate } from "../../src/search/ranking.ts";
import type { Attachment } from "./chat.ts";
import type { Desk } from "./desk.ts";

/** Under every service's limit for an upload. */
const largestDiff = 4 * 1024 * 1024;

/** What goes with a closing message. */
export async function resultFiles({ diff }: Desk, campaign: Campaign): Promise<Attachment[]> {
  const best = bestCandidate(campaign);
  // A folder that someone removed must not hold up the message.
  const patch = best && campaign.seed ? await diff(campaign, campaign.seed.commit, best.commit).catch(() => "") : "";
  const whole = Buffer.from(patch);
  const cut = `\n[Cut here. \`kapso diff ${campaign.id}\` prints all of it.]\n`;
  const content =
    whole.length > largestDiff ? Buffer.concat([whole.subarray(0, largestDiff), Buffer.from(cut)]) : whole;
  return patch ? [{ name: `${campaign.id}.diff`, content }] : [];
}
