import type { Settings } from "../../../config/settings.ts";
import type { Campaign } from "../../model/campaign.ts";
import { failuresStayMs, type Item, isDecision, type Kind } from "../../model/items.ts";
import { type Caller, isLocal, may, permit } from "../policy/rights.ts";
import { listedItems } from "./waiting.ts";

/** Items that the same people see. A person's deck merges some partitions, and never reads the rest. */
export interface Partition {
  kind: Kind;
  project: string | null;
  owner: string;
}

export interface ItemId {
  campaign: string;
  number: number;
}

/** Decisions, by nearest deadline; then what waits for an answer; then what stopped; then news. */
const ranks: Record<Kind, number> = {
  tool_call: 0,
  job_start: 1,
  access: 1,
  request: 2,
  question: 2,
  failed: 3,
  budget: 4,
  denied: 5,
  notice: 6,
};

/** More than any time in milliseconds, so that a rank outweighs it. */
const rankStep = 1e13;

export function partitionOf({ project, owner }: Campaign, { kind }: Item): Partition {
  return { kind, project, owner: owner.name };
}

/** The partition and the sort key of each of a campaign's listed items. */
export function deckEntries(campaign: Campaign): { partition: string; item: string; sortKey: number }[] {
  return listedItems(campaign).map((item) => ({
    partition: partitionName(partitionOf(campaign, item)),
    item: `${campaign.id}.${item.number}`,
    sortKey: ranks[item.kind] * rankStep + (item.kind === "tool_call" ? item.expiresAt : item.openedAt),
  }));
}

/** The owner comes last, since only a person's name can hold a space. */
function partitionName({ kind, project, owner }: Partition): string {
  return `${kind} ${project ?? ""} ${owner}`;
}

export function readPartition(name: string): Partition {
  const [kind, project, ...owner] = name.split(" ");
  return { kind: kind as Kind, project: project || null, owner: owner.join(" ") };
}

export function readItemId(id: string): ItemId {
  const [campaign = "", number] = id.split(".");
  return { campaign, number: Number(number) };
}

/** The sort key in a partition below which its items have lapsed. */
export function lapsedBefore({ kind }: Partition, now: number): number {
  return kind === "failed" || kind === "denied" ? ranks[kind] * rankStep + now - failuresStayMs : 0;
}

/** A person sees their own work and what they can approve. An admin also sees what nobody owns, or everything. */
export function inDeckOf(settings: Settings, caller: Caller, everything: boolean): (partition: Partition) => boolean {
  const actor = permit(settings, caller, "read", { project: null });
  if ("refusal" in actor) return () => false;
  const isAdmin = may(settings, caller, "administer", { project: null });
  if (isLocal(caller) || (isAdmin && everything)) return () => true;

  const listed = new Set(settings.people.map(({ name }) => name));
  return (partition) => {
    const scope = { project: partition.project, owner: { name: partition.owner } };
    if (partition.owner === actor.name) return may(settings, caller, "read", scope);
    return (
      (isAdmin && !listed.has(partition.owner)) || (isDecision(partition) && may(settings, caller, "approve", scope))
    );
  };
}
