import type { ItemId } from "../../../src/inbox/deck.ts";
import type { QueueStats } from "../../../src/ports/queue-stats.ts";
import { type Deck, sizeOf, topOf } from "../../../src/service/deck.ts";
import { plural } from "../../../src/text/clip.ts";
import type { Visit } from "../../desk.ts";
import type { Fleet } from "../shapes.ts";
import { glanceAt } from "./glances.ts";
import { inboxOf } from "./inbox.ts";
import { groups } from "./item.ts";
import { jobsPage } from "./jobs.ts";

type Stopped = Fleet["stopped"][number];

const most = { live: 200, latest: 50, items: 50, stopped: 50, counted: 500 };

export async function fleetView(visit: Visit, everyone: boolean): Promise<Fleet> {
  const { service, caller } = visit;
  const [live, latest, deck, queues] = await Promise.all([
    jobsPage(visit, { limit: most.live }, "live"),
    jobsPage(visit, { limit: most.latest }),
    service.deck(caller, { offset: 0, limit: most.items + 1, everything: everyone }),
    visit.queueStats(),
  ]);
  const among = (...wanted: string[]): Deck["partitions"] =>
    deck.partitions.filter(({ kind }) => wanted.includes(groups[kind]));
  const failed = await topOf(visit, among("stopped"), most.stopped);
  const idle = queues.flatMap(unserved);

  return {
    headline: {
      running: live.jobs.length,
      waiting: await campaignsIn(visit, among("decide", "answer")),
      decisions: deck.decisions,
      stopped: idle.length + sizeOf(among("stopped")),
    },
    campaigns: [...new Map([...live.jobs, ...latest.jobs].map((row) => [row.id, row])).values()],
    workers: queues.flatMap(({ name, workers }) => workers.map((worker) => ({ ...worker, queue: name }))),
    queues: queues.map((queue) => ({ ...queue, workers: queue.workers.length })),
    inbox: inboxOf(visit, deck, most.items),
    stopped: [...idle, ...(await Promise.all(failed.map((id) => stoppedRows(visit, id)))).flat()],
  };
}

/** Past the first few hundred items, each is taken for a campaign of its own. */
async function campaignsIn(visit: Visit, partitions: Deck["partitions"]): Promise<number> {
  const top = await topOf(visit, partitions, most.counted);
  return new Set(top.map(({ campaign }) => campaign)).size + Math.max(0, sizeOf(partitions) - most.counted);
}

/** None when the item was settled since the deck was read. */
async function stoppedRows(visit: Visit, { campaign, number }: ItemId): Promise<Stopped[]> {
  const glance = await glanceAt(visit, campaign);
  return glance?.stopped.filter(({ item }) => item === `${campaign}.${number}`) ?? [];
}

function unserved({ name, workers, waiting }: QueueStats): Stopped[] {
  if (waiting === 0 || workers.length > 0) return [];
  const cause = `${plural(waiting, "job")} cannot start until one connects.`;
  return [{ title: `No worker takes ${name}`, cause, item: null, job: null, at: null }];
}
