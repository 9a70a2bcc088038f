import { accountsOf, dayOf, reservedBy } from "../approvals/caps.ts";
import { type Campaign, snapshotShape } from "../campaign/campaign.ts";
import type { Entry } from "../campaign/events.ts";
import { type Job, owedJobs } from "../campaign/owed-jobs.ts";
import { markerFor, messageKey } from "../chat/posts.ts";
import { deckPlaces } from "../inbox/deck.ts";
import { awaitingReply, blockingItems } from "../inbox/waiting.ts";
import type { Index, Write } from "./ports.ts";

const snapshotEvery = 250;

/** Everything that must change together with these entries. */
export function writeFor(before: Campaign | null, after: Campaign, entries: Entry[]): Omit<Write, "delivery"> {
  const expected = before?.version ?? 0;
  const [owedBefore, owedAfter] = [before ? owedJobs(before) : [], owedJobs(after)];
  const snapshotIsDue = Math.floor(after.version / snapshotEvery) > Math.floor(expected / snapshotEvery);
  return {
    campaign: after.id,
    expected,
    entries,
    places: placesChanged(before, after),
    markers: markersIn(after, entries),
    money: moneyMoved(before, after),
    owed: { added: without(owedAfter, owedBefore), cleared: without(owedBefore, owedAfter) },
    snapshot: snapshotIsDue ? JSON.stringify({ shape: snapshotShape, campaign: after }) : null,
  };
}

/** A snapshot is only a short cut, so one of another shape is passed over. */
export function readSnapshot(stored: string | null): Campaign | null {
  const snapshot: { shape: number; campaign: Campaign } | null = stored === null ? null : JSON.parse(stored);
  return snapshot?.shape === snapshotShape ? snapshot.campaign : null;
}

function placesChanged(before: Campaign | null, after: Campaign): Write["places"] {
  const [was, is] = [placesOf(before), placesOf(after)];
  return (Object.keys(is) as Index[]).flatMap((index) => {
    const members = new Set([...was[index].keys(), ...is[index].keys()]);
    const moved = [...members].filter((member) => was[index].get(member) !== is[index].get(member));
    return moved.map((member) => ({ index, member, place: is[index].get(member) ?? null }));
  });
}

function placesOf(campaign: Campaign | null): Record<Index, Map<string, number>> {
  const at = (time: number | undefined): Map<string, number> =>
    new Map(campaign && time !== undefined ? [[campaign.id, time]] : []);
  const awaited = campaign && (awaitingReply(campaign).at(-1) ?? blockingItems(campaign).at(-1));
  return {
    all: at(campaign?.createdAt),
    live: at(campaign?.stop ? undefined : campaign?.createdAt),
    waiting: at(awaited?.openedAt),
    deck: deckPlaces(campaign),
  };
}

function markersIn({ id, home }: Campaign, entries: Entry[]): Write["markers"] {
  return Object.fromEntries(
    entries.flatMap(({ event }) =>
      home && event.type === "PostLanded" ? [[messageKey(home.service, event.post), markerFor(id, event.card)]] : [],
    ),
  );
}

function moneyMoved(before: Campaign | null, after: Campaign): Write["money"] {
  const spent = after.knownCostUsd - (before?.knownCostUsd ?? 0);
  const reserved = reservedBy(after) - reservedBy(before);
  return spent === 0 && reserved === 0
    ? null
    : { day: dayOf(after.updatedAt), accounts: accountsOf(after), spent, reserved };
}

function without(jobs: Job[], others: Job[]): Job[] {
  return jobs.filter(({ id }) => !others.some((other) => other.id === id));
}
