import { type Campaign, snapshotShape } from "../campaign/campaign.ts";
import type { Entry } from "../campaign/events.ts";
import { type Job, owedJobs } from "../campaign/owed-jobs.ts";
import { markerFor, messageKey } from "../chat/posts.ts";
import { listedItems } from "../inbox/waiting.ts";
import type { Write } from "./ports.ts";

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
    indexes: {
      all: after.createdAt,
      live: after.stop ? null : after.createdAt,
      waiting: listedItems(after).at(-1)?.openedAt ?? null,
    },
    markers: markersIn(after, entries),
    spend: spendIn(entries),
    owed: { added: without(owedAfter, owedBefore), cleared: without(owedBefore, owedAfter) },
    snapshot: snapshotIsDue ? JSON.stringify({ shape: snapshotShape, campaign: after }) : null,
  };
}

/** A snapshot is only a short cut, so one of another shape is passed over. */
export function readSnapshot(stored: string | null): Campaign | null {
  const snapshot: { shape: number; campaign: Campaign } | null = stored === null ? null : JSON.parse(stored);
  return snapshot?.shape === snapshotShape ? snapshot.campaign : null;
}

/** Days are counted in UTC, so that hubs in different zones agree. */
export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

function markersIn({ id, home }: Campaign, entries: Entry[]): Write["markers"] {
  return Object.fromEntries(
    entries.flatMap(({ event }) =>
      home && event.type === "PostLanded" ? [[messageKey(home.service, event.post), markerFor(id, event.card)]] : [],
    ),
  );
}

function spendIn(entries: Entry[]): Write["spend"] {
  const usd = entries.reduce((sum, { event }) => sum + (event.type === "RunSpent" ? (event.spend.costUsd ?? 0) : 0), 0);
  return entries[0] && usd > 0 ? { day: dayOf(entries[0].at), usd } : null;
}

function without(jobs: Job[], others: Job[]): Job[] {
  return jobs.filter(({ id }) => !others.some((other) => other.id === id));
}
