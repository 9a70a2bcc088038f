import { z } from "zod";
import type { Settings } from "../../config/settings.ts";
import type { Campaign } from "../campaign/campaign.ts";
import { type Caller, isLocal, may, permit } from "../people/rights.ts";
import { failuresStayMs, type Item, isDecision, type Kind } from "./items.ts";
import { listedItems } from "./waiting.ts";

/** Enough of an item to order it and to say who sees it, without loading its campaign. */
export interface DeckEntry {
  campaign: string;
  number: number;
  kind: Kind;
  owner: string;
  project: string | null;
  openedAt: number;
}

const Stored = z.tuple([z.string(), z.number(), z.string(), z.string(), z.string().nullable(), z.number()]);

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

/** A campaign's entries as the index stores them, each with its place. */
export function deckPlaces(campaign: Campaign | null): Map<string, number> {
  if (!campaign) return new Map();
  const { id, owner, project } = campaign;
  const place = (item: Item): number =>
    ranks[item.kind] * rankStep + (item.kind === "tool_call" ? item.expiresAt : item.openedAt);
  return new Map(
    listedItems(campaign).map((item) => [
      JSON.stringify([id, item.number, item.kind, owner.name, project, item.openedAt]),
      place(item),
    ]),
  );
}

export function readDeckEntry(stored: string): DeckEntry {
  const [campaign, number, kind, owner, project, openedAt] = Stored.parse(JSON.parse(stored));
  return { campaign, number, kind: kind as Kind, owner, project, openedAt };
}

export function hasLapsed({ kind, openedAt }: DeckEntry, now: number): boolean {
  return (kind === "failed" || kind === "denied") && now - openedAt > failuresStayMs;
}

/** A person sees their own work and what they can approve. An admin also sees what nobody owns, or everything. */
export function inDeckOf(settings: Settings, caller: Caller, everything: boolean): (entry: DeckEntry) => boolean {
  const actor = permit(settings, caller, "read", { project: null });
  if ("refusal" in actor) return () => false;
  const isAdmin = may(settings, caller, "administer", { project: null });
  if (isLocal(caller) || (isAdmin && everything)) return () => true;

  const listed = new Set(settings.people.map(({ name }) => name));
  return (entry) => {
    const scope = { project: entry.project, owner: { name: entry.owner } };
    if (entry.owner === actor.name) return may(settings, caller, "read", scope);
    return (isAdmin && !listed.has(entry.owner)) || (isDecision(entry) && may(settings, caller, "approve", scope));
  };
}
