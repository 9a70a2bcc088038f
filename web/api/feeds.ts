// What each stream sends.
import { createHash } from "node:crypto";
import type { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { isoTime } from "../../src/record/item-json.ts";
import { narrate } from "../../src/record/narrate.ts";
import type { Visit } from "../desk.ts";
import type { EventStream } from "../http/event-stream.ts";
import type { JobActivity, JobProgress } from "./shapes.ts";
import { fleetView } from "./views/fleet.ts";
import { jobRow } from "./views/job-row.ts";

/** `check` throws once the reader's token has ended. */
export type Feed = (stream: EventStream, lastId: string, check: () => Promise<void>) => Promise<void>;

const mostLines = 500;
/** Workers come and go with no signal. */
const lookAgainMs = 3000;
const leastRestMs = 400;

/** An event is the whole fleet and its id is a digest of it, so a reader resumes from any id, on any hub. */
export function fleetFeed(visit: Visit, everyone: boolean, marks: EventEmitter): Feed {
  return async ({ send, gone }, lastId, check) => {
    let changed = new AbortController();
    const wake = (): void => changed.abort();
    const stopListening = visit.events.subscribe(null, wake);
    gone.addEventListener("abort", wake);
    marks.on("read", wake);
    try {
      let sent = lastId;
      while (!gone.aborted) {
        changed = new AbortController();
        const began = performance.now();
        await check();
        const fleet = await fleetView(visit, everyone);
        const id = createHash("sha256").update(JSON.stringify(fleet)).digest("base64url").slice(0, 16);
        if (id !== sent) send("fleet", fleet, id);
        sent = id;
        await Promise.all([wait(restAfter(performance.now() - began), gone), wait(lookAgainMs, changed.signal)]);
      }
    } finally {
      stopListening();
      marks.off("read", wake);
    }
  };
}

/** All that changes during a rest is one event. On a busy hub a look takes longer, so its viewers look less often. */
function restAfter(lookMs: number): number {
  return Math.min(Math.max(10 * lookMs, leastRestMs), lookAgainMs);
}

function wait(ms: number, orUntil: AbortSignal): Promise<void> {
  return delay(ms, undefined, { signal: orUntil }).catch(() => {});
}

export function jobFeed({ campaigns, service, caller, now }: Visit, id: string, version: number): Feed {
  return async ({ send, gone }, lastId, check) => {
    const after = /^\d+$/.test(lastId) && Number(lastId) <= version ? Number(lastId) : 0;
    for await (const { campaign, entries, activity } of campaigns.follow(id, after, gone)) {
      await Promise.all([check(), service.campaign(caller, id)]);
      if (entries.length > 0) {
        const lines = narrate(campaign, entries)
          .slice(-mostLines)
          .map(({ at, line }) => ({ at: isoTime(at), line }));
        send("progress", { status: jobRow(campaign), lines } satisfies JobProgress, String(campaign.version));
      }
      if (activity !== null) send("activity", { at: isoTime(now()), line: activity } satisfies JobActivity);
    }
  };
}
