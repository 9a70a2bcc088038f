// What each stream sends.
import { createHash } from "node:crypto";
import type { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { isoTime } from "../../lib/text/format.ts";
import { fleetView } from "../../src/operations/results/fleet.ts";
import { jobRow } from "../../src/operations/results/job-row.ts";
import type { RequestContext } from "../../src/service/request-context.ts";
import type { JobActivity, JobProgress } from "../../src/views/api-shapes.ts";
import { narrate } from "../../src/views/narrate.ts";
import type { EventStream } from "../http/event-stream.ts";

/** `check` throws once the reader's token has ended. */
export type Feed = (stream: EventStream, lastId: string, check: () => Promise<void>) => Promise<void>;

const maxLines = 500;
/** Workers join and leave without an event, so the fleet is also polled. */
const pollMs = 3000;
const minPauseMs = 400;

/** An event is the whole fleet and its id is a digest of it, so a reader resumes from any id, on any hub. */
export function fleetFeed(context: RequestContext, everyone: boolean, marks: EventEmitter): Feed {
  return async ({ send, gone }, lastId, check) => {
    let changed = new AbortController();
    const wake = (): void => changed.abort();
    const stopListening = context.events.subscribe(null, wake);
    gone.addEventListener("abort", wake);
    marks.on("read", wake);
    try {
      let sent = lastId;
      while (!gone.aborted) {
        changed = new AbortController();
        const began = performance.now();
        await check();
        const fleet = await fleetView(context, everyone);
        const id = createHash("sha256").update(JSON.stringify(fleet)).digest("base64url").slice(0, 16);
        if (id !== sent) send("fleet", fleet, id);
        sent = id;
        await Promise.all([wait(pauseAfter(performance.now() - began), gone), wait(pollMs, changed.signal)]);
      }
    } finally {
      stopListening();
      marks.off("read", wake);
    }
  };
}

/** Changes during the pause are sent as one event. On a busy hub a read takes longer, so viewers poll less often. */
function pauseAfter(readMs: number): number {
  return Math.min(Math.max(10 * readMs, minPauseMs), pollMs);
}

function wait(ms: number, orUntil: AbortSignal): Promise<void> {
  return delay(ms, undefined, { signal: orUntil }).catch(() => {});
}

export function jobFeed({ campaigns, service, caller, now }: RequestContext, id: string, version: number): Feed {
  return async ({ send, gone }, lastId, check) => {
    const after = /^\d+$/.test(lastId) && Number(lastId) <= version ? Number(lastId) : 0;
    for await (const { campaign, entries, activity } of campaigns.follow(id, after, gone)) {
      await Promise.all([check(), service.campaign(caller, id)]);
      if (entries.length > 0) {
        const lines = narrate(campaign, entries)
          .slice(-maxLines)
          .map(({ at, line }) => ({ at: isoTime(at), line }));
        send("progress", { status: jobRow(campaign), lines } satisfies JobProgress, String(campaign.version));
      }
      if (activity !== null) send("activity", { at: isoTime(now()), line: activity } satisfies JobActivity);
    }
  };
}
