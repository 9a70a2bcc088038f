import { itemOf } from "../../../src/campaign/campaign.ts";
import type { ItemId } from "../../../src/inbox/deck.ts";
import { itemJson } from "../../../src/record/item-json.ts";
import { itemTitle } from "../../../src/record/item-words.ts";
import type { QueueCensus } from "../../../src/service/census.ts";
import { type Deck, sizeOf, topOf } from "../../../src/service/deck.ts";
import { plural } from "../../../src/text/clip.ts";
import type { Visit } from "../../desk.ts";
import type { Fleet } from "../shapes.ts";
import { inboxOf } from "./inbox.ts";
import { groups } from "./item.ts";
import { jobRow } from "./jobs.ts";

type Stopped = Fleet["stopped"][number];

const most = { live: 200, latest: 50, items: 50, stopped: 50, counted: 500 };

export async function fleetView(visit: Visit, everyone: boolean): Promise<Fleet> {
  const { service, caller } = visit;
  const [live, latest, deck, queues] = await Promise.all([
    service.list(caller, "live", most.live),
    service.list(caller, "all", most.latest),
    service.deck(caller, { offset: 0, limit: most.items + 1, everything: everyone }),
    visit.census(),
  ]);
  const among = (...wanted: string[]): Deck["piles"] => deck.piles.filter(({ kind }) => wanted.includes(groups[kind]));
  const failed = await topOf(visit, among("stopped"), most.stopped);
  const idle = queues.flatMap(unserved);

  return {
    headline: {
      running: live.length,
      waiting: await campaignsIn(visit, among("decide", "answer")),
      decisions: deck.decisions,
      stopped: idle.length + sizeOf(among("stopped")),
    },
    campaigns: [...new Map([...live, ...latest].map((each) => [each.id, each])).values()].map(jobRow),
    workers: queues.flatMap(({ name, workers }) => workers.map((worker) => ({ ...worker, queue: name }))),
    queues: queues.map((queue) => ({ ...queue, workers: queue.workers.length })),
    inbox: await inboxOf(visit, deck, most.items),
    stopped: [...idle, ...(await Promise.all(failed.map((id) => stoppedItem(visit, id))))],
  };
}

/** Past the first few hundred items, each is taken for a campaign of its own. */
async function campaignsIn(visit: Visit, piles: Deck["piles"]): Promise<number> {
  const top = await topOf(visit, piles, most.counted);
  return new Set(top.map(({ campaign }) => campaign)).size + Math.max(0, sizeOf(piles) - most.counted);
}

async function stoppedItem({ campaigns }: Visit, entry: ItemId): Promise<Stopped> {
  const campaign = await campaigns.get(entry.campaign);
  const item = itemJson(campaign, itemOf(campaign, entry.number));
  return { title: itemTitle(item), cause: item.subject, item: item.id, job: campaign.id, at: item.opened_at };
}

function unserved({ name, workers, waiting }: QueueCensus): Stopped[] {
  if (waiting === 0 || workers.length > 0) return [];
  const cause = `${plural(waiting, "job")} cannot start until one connects.`;
  return [{ title: `No worker takes ${name}`, cause, item: null, job: null, at: null }];
}
