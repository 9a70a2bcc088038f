import { type Campaign, sessionOf } from "../campaign/campaign.ts";
import { isLive, type RunId, refuseStale } from "../campaign/claims.ts";
import { type Decision, record, refuse } from "../campaign/decision.ts";
import type { Event } from "../campaign/events.ts";
import type { Need, Request } from "./items.ts";
import { blockingItems } from "./waiting.ts";

export type Ask = { type: "Ask"; run: RunId; needs: Need[] };

const mostOpen = 20;
const tooManyOpen = refuse("too_many", `At most ${mostOpen} items can be open at once. Ask only for what blocks you.`);

/** A key that is already open is joined, and one that a person called unavailable is turned away. */
export function ask(campaign: Campaign, { run, needs }: Ask): Decision {
  const unheard = checkAsker(campaign, run);
  if (unheard) return unheard;
  const session = sessionOf(campaign, run.task);
  const wanted = needs
    .filter((need, index) => needs.findIndex((other) => sameKey(other.key, need.key)) === index)
    .map((need) => ({ need, last: lastRequestFor(campaign, need.key) }))
    .filter(({ last }) => last?.state !== "declined");

  // An answer that this session has not been told yet is as good as open: it must hear it before it asks again.
  const told = session.followUp?.items ?? [];
  const isPending = ({ number, state }: Request): boolean =>
    state === "open" || (session.waitingOn.includes(number) && !told.includes(number));
  const fresh = wanted.filter(({ last }) => !last || !isPending(last));
  const open = blockingItems(campaign).length;
  if (open + fresh.length > mostOpen) return tooManyOpen;

  const joins = wanted.flatMap(({ last }): Event[] =>
    last && isPending(last) && !session.waitingOn.includes(last.number)
      ? [{ type: "ItemJoined", item: last.number, session: session.id }]
      : [],
  );
  // One mention a pause. A repeated request takes it, because it lands in an old thread with no new headline.
  const repeated = fresh.findIndex(({ last }) => last);
  const mentions = (index: number): boolean => (repeated >= 0 ? index === repeated : index === 0 && open === 0);
  const opens = fresh.map(
    ({ need, last }, index): Event => ({
      type: "ItemOpened",
      content: { kind: "request", ...need, previous: last?.number ?? null },
      session: session.id,
      waits: true,
      mentionsOwner: mentions(index),
    }),
  );
  return record(...joins, ...opens);
}

/** Why this run cannot raise an item for a person to settle, or null when it can. */
export function checkAsker(campaign: Campaign, run: RunId): Decision | null {
  if (!isLive(campaign, run)) return refuseStale(run);
  if (campaign.halting?.reason === "stopped" && campaign.halting.detail === null) {
    return refuse("still_stopping", "The campaign is being stopped, so nobody will be asked.");
  }
  return blockingItems(campaign).length >= mostOpen ? tooManyOpen : null;
}

export function lastRequestFor(campaign: Campaign, key: string): Request | undefined {
  return campaign.items.findLast((item): item is Request => item.kind === "request" && sameKey(item.key, key));
}

export function unavailableKeys(campaign: Campaign): string[] {
  return campaign.items.flatMap((item) => (item.kind === "request" && item.state === "declined" ? [item.key] : []));
}

function sameKey(a: string, b: string): boolean {
  return plainKey(a) === plainKey(b);
}

/** Agents respell a key from one session to the next. */
function plainKey(key: string): string {
  return key.toLowerCase().replace(/\s+/g, "");
}
