import { itemOf } from "../../../src/campaign/campaign.ts";
import type { DeckEntry } from "../../../src/inbox/deck.ts";
import { itemJson } from "../../../src/record/item-json.ts";
import { itemTitle } from "../../../src/record/item-words.ts";
import type { QueueCensus } from "../../../src/service/census.ts";
import { plural } from "../../../src/text/clip.ts";
import type { Visit } from "../../desk.ts";
import type { Fleet } from "../shapes.ts";
import { deckEntries, inboxPage } from "./inbox.ts";
import { groups } from "./item.ts";
import { jobRow } from "./jobs.ts";

type Stopped = Fleet["stopped"][number];

const most = { live: 200, latest: 50, items: 50 };

export async function fleetView(visit: Visit, everyone: boolean): Promise<Fleet> {
  const { service, caller } = visit;
  const [live, latest, inbox, entries, queues] = await Promise.all([
    service.list(caller, "live", most.live),
    service.list(caller, "all", most.latest),
    inboxPage(visit, { limit: most.items, everyone }),
    deckEntries(visit, everyone),
    visit.census(),
  ]);
  const among = (...wanted: string[]): DeckEntry[] => entries.filter(({ kind }) => wanted.includes(groups[kind]));
  const failures = await Promise.all(among("stopped").map((entry) => stoppedItem(visit, entry)));
  const stopped = [...queues.flatMap(unserved), ...failures];
  const waiting = new Set(among("decide", "answer").map(({ campaign }) => campaign)).size;

  return {
    headline: { running: live.length, waiting, decisions: inbox.decisions, stopped: stopped.length },
    campaigns: [...new Map([...live, ...latest].map((each) => [each.id, each])).values()].map(jobRow),
    workers: queues.flatMap(({ name, workers }) => workers.map((worker) => ({ ...worker, queue: name }))),
    queues: queues.map((queue) => ({ ...queue, workers: queue.workers.length })),
    inbox,
    stopped,
  };
}

async function stoppedItem({ campaigns }: Visit, entry: DeckEntry): Promise<Stopped> {
  const campaign = await campaigns.get(entry.campaign);
  const item = itemJson(campaign, itemOf(campaign, entry.number));
  return { title: itemTitle(item), cause: item.subject, item: item.id, job: campaign.id, at: item.opened_at };
}

function unserved({ name, workers, waiting }: QueueCensus): Stopped[] {
  if (waiting === 0 || workers.length > 0) return [];
  const cause = `${plural(waiting, "job")} cannot start until one connects.`;
  return [{ title: `No worker takes ${name}`, cause, item: null, job: null, at: null }];
}
