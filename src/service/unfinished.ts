import type { Campaign } from "../campaign/campaign.ts";
import { readItemId } from "../inbox/deck.ts";
import type { Campaigns } from "./campaigns.ts";
import type { Index, Log } from "./ports.ts";

/** Each campaign that is running or has something in the inbox, once. */
export async function* unfinished(log: Log, campaigns: Campaigns): AsyncGenerator<Campaign> {
  const whole = async (index: Index): Promise<string[]> => log.list(index, 0, await log.size(index));
  const items = await Promise.all((await log.piles()).map((pile) => whole(`pile:${pile}`)));
  const inDeck = items.flat().map((item) => readItemId(item).campaign);
  const live = await whole("live");
  for (const id of new Set([...live, ...inDeck])) {
    const campaign = await campaigns.peek(id);
    if (campaign) yield campaign;
  }
}
