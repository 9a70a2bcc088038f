import type { Campaign } from "../model/campaign.ts";
import type { Entry } from "../model/events.ts";
import type { EventStore } from "../ports/event-store.ts";

export interface Progress {
  campaign: Campaign;
  /** What the log gained since the last yield. */
  entries: Entry[];
  /** A run's latest line of activity, if there has been one since the last yield. */
  activity: string | null;
}

/** A signal only says "look again", so signals that come together, or twice, cost one read and lose nothing. */
export async function* follow(
  { events, get }: { events: EventStore; get(id: string): Promise<Campaign> },
  id: string,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<Progress> {
  let activity: string | null = null;
  let wake = (): void => {};
  const onAbort = (): void => wake();
  const unsubscribe = events.subscribe(id, (said) => {
    activity = said ?? activity;
    wake();
  });
  signal.addEventListener("abort", onAbort);

  try {
    for (let seen = after; !signal.aborted; ) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const campaign = await get(id);
      const unseen = campaign.version > seen ? await events.read(id, seen) : [];
      const progress = { campaign, entries: unseen.filter(({ version }) => version <= campaign.version), activity };
      seen = campaign.version;
      activity = null;
      yield progress;
      await woken;
    }
  } finally {
    signal.removeEventListener("abort", onAbort);
    unsubscribe();
  }
}
