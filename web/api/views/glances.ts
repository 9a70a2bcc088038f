// Lists look at hundreds of campaigns, for every viewer and at every change. Each is read once, until it changes.
import { LRUCache } from "lru-cache";
import type { Campaign } from "../../../src/campaign/campaign.ts";
import { type Partition, partitionOf } from "../../../src/inbox/deck.ts";
import type { Item } from "../../../src/inbox/items.ts";
import { listedItems } from "../../../src/inbox/waiting.ts";
import { itemJson } from "../../../src/record/item-json.ts";
import { itemTitle } from "../../../src/record/item-words.ts";
import type { Desk } from "../../desk.ts";
import type { Fleet, JobRow } from "../shapes.ts";
import { groups } from "./item.ts";
import { jobRow } from "./job-row.ts";

/** What lists need of a campaign. It is the same for everyone. */
export interface Glance extends Pick<Campaign, "id" | "project" | "owner"> {
  row: JobRow;
  /** Those that were not deleted. */
  items: (Pick<Item, "number" | "state" | "settledBy"> & { partition: Partition })[];
  stopped: Fleet["stopped"];
}

type Kept = LRUCache<string, { glance: Promise<Glance | null>; unsubscribe(): void }>;

const mostKept = 2000;
const keptFor = new WeakMap<Desk["events"], Kept>();

/** Null when the campaign has been erased. */
export function glanceAt(
  { events, campaigns }: Pick<Desk, "events" | "campaigns">,
  id: string,
): Promise<Glance | null> {
  const kept: Kept = keptFor.get(events) ?? new LRUCache({ max: mostKept, dispose: (old) => old.unsubscribe() });
  keptFor.set(events, kept);
  const found = kept.get(id);
  if (found) return found.glance;

  // It subscribes before it reads, so that no change falls between the two.
  const unsubscribe = events.subscribe(id, (activity) => activity === null && kept.delete(id));
  const glance = campaigns.find(id).then((campaign) => campaign && glanceOf(campaign));
  glance.catch(() => kept.delete(id));
  kept.set(id, { glance, unsubscribe });
  return glance;
}

function glanceOf(campaign: Campaign): Glance {
  const { id, project, owner } = campaign;
  const items = campaign.items
    .filter(({ deleted }) => !deleted)
    .map((item) => ({
      number: item.number,
      state: item.state,
      settledBy: item.settledBy,
      partition: partitionOf(campaign, item),
    }));
  const stopped = listedItems(campaign)
    .filter(({ kind }) => groups[kind] === "stopped")
    .map((item) => itemJson(campaign, item))
    .map((item) => ({ title: itemTitle(item), cause: item.subject, item: item.id, job: id, at: item.opened_at }));
  return { id, project, owner, row: jobRow(campaign), items, stopped };
}
