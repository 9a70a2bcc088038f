import type { Campaign } from "../campaign/campaign.ts";
import { messageKey } from "../chat/posts.ts";
import type { CollectedJson } from "../record/shapes.ts";
import type { Context } from "./context.ts";
import { placesChanged } from "./write.ts";

export interface Collecting {
  olderThanMs: number;
  /** Without it, nothing is removed and the result says what would be. */
  confirmed: boolean;
  isDeployed(campaign: string): Promise<boolean>;
}

/** Removes finished campaigns, with their folders. One that could still go on, or holds someone's work, stays. */
export async function collect(
  context: Context,
  { olderThanMs, confirmed, isDeployed }: Collecting,
): Promise<CollectedJson[]> {
  const { log, campaigns, folders, now } = context;
  const found: CollectedJson[] = [];
  for (const id of await log.list("all", 0, await log.size("all"))) {
    const campaign = await campaigns.get(id);
    if (!isFinished(campaign) || now() - campaign.updatedAt < olderThanMs) continue;
    const kept = (await isDeployed(id)) ? "it is deployed" : await folders.whyKeep(campaign);
    if (!kept && confirmed) {
      const { home, chat } = campaign;
      const messages = home ? Object.values(chat.posts).map((post) => messageKey(home.service, post)) : [];
      const erased = await log.erase({
        campaign: id,
        expected: campaign.version,
        places: placesChanged(campaign, null),
        messages,
      });
      if (!erased) continue;
      campaigns.forget(id);
      await folders.remove(campaign);
    }
    found.push({ campaign: id, folder: campaign.folder, removed: !kept && confirmed, kept });
  }
  return found;
}

function isFinished({ stop }: Campaign): boolean {
  const mayGoOn = !stop || stop.reason === "waiting_for_user" || stop.reason === "failed" || stop.detail === "paused";
  return !mayGoOn;
}
