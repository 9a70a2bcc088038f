import { createHash } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Logger } from "pino";
import { z } from "zod";
import { InputError } from "../../config/input-error.ts";
import { isoTime } from "../../src/record/item-json.ts";
import { narrate } from "../../src/record/narrate.ts";
import type { Visit } from "../desk.ts";
import { callerOf, visitOf } from "../http/admit.ts";
import { type EventStream, eventStream } from "../http/event-stream.ts";
import { HttpError } from "../http/problems.ts";
import { everyone } from "./operation.ts";
import { jobId } from "./operations/jobs.ts";
import type { JobActivity, JobProgress } from "./shapes.ts";
import { fleetView } from "./views/fleet.ts";
import { nameOf } from "./views/item.ts";
import { jobRow } from "./views/jobs.ts";

/** `check` throws once the reader's token has ended. */
type Feed = (stream: EventStream, lastId: string, check: () => Promise<void>) => Promise<void>;

const mostStreams = 20;
const mostLines = 500;
const beatMs = 15_000;
/** Workers come and go with no signal. */
const lookAgainMs = 3000;
const restMs = 100;

export function streamRoutes(server: FastifyInstance, log: Logger): void {
  const open = new Map<string, number>();
  // A read mark is in no campaign's log, so the log's signal does not tell of it.
  const marks = new EventEmitter().setMaxListeners(0);
  server.addHook("onResponse", async ({ routeOptions }) => {
    if (routeOptions.url === "/api/inbox/:id/read") marks.emit("read");
  });

  async function serve(request: FastifyRequest, reply: FastifyReply, feed: Feed): Promise<void> {
    const visit = visitOf(request);
    const name = nameOf(visit);
    const count = (change: number): unknown => open.set(name, (open.get(name) ?? 0) + change);
    if (open.get(name) === mostStreams) {
      throw new HttpError(429, "too_many", `You have ${mostStreams} streams open, which is the limit. Close one.`);
    }
    async function check(): Promise<void> {
      if (!(await callerOf(request, visit))) throw new InputError("The token has ended.");
    }

    count(1);
    const stream = eventStream(reply.hijack().raw);
    const beating = setInterval(() => check().then(stream.beat, () => reply.raw.destroy()), beatMs);
    await feed(stream, String(request.headers["last-event-id"] ?? ""), check).catch((err: unknown) => {
      if (!(err instanceof InputError || stream.gone.aborted)) log.error({ err }, "A stream failed");
    });
    clearInterval(beating);
    count(-1);
    reply.raw.end();
  }

  const described = (summary: string, schema: object): object => ({
    exposeHeadRoute: false,
    schema: { summary, ...schema },
  });
  server.get<{ Querystring: { everyone: boolean } }>(
    "/api/fleet/stream",
    described("Server-sent events: `fleet`, with all of /api/fleet, when it changes", {
      querystring: z.strictObject({ everyone }),
    }),
    (request, reply) => serve(request, reply, fleetFeed(visitOf(request), request.query.everyone, marks)),
  );
  server.get<{ Params: { id: string } }>(
    "/api/jobs/:id/stream",
    described("Server-sent events: a campaign's `progress` and its agent's `activity`", {
      params: z.object({ id: jobId }),
    }),
    async (request, reply) => {
      const visit = visitOf(request);
      const { id, version } = await visit.service.campaign(visit.caller, request.params.id);
      return serve(request, reply, jobFeed(visit, id, version));
    },
  );
}

/** An event is the whole fleet and its id is a digest of it, so a reader resumes from any id, on any hub. */
function fleetFeed(visit: Visit, all: boolean, marks: EventEmitter): Feed {
  return async ({ send, gone }, lastId, check) => {
    let changed = new AbortController();
    const wake = (): void => changed.abort();
    const stopListening = visit.log.listen(null, wake);
    gone.addEventListener("abort", wake);
    marks.on("read", wake);
    try {
      for (let sent = lastId; !gone.aborted; ) {
        changed = new AbortController();
        await check();
        const fleet = await fleetView(visit, all);
        const id = createHash("sha256").update(JSON.stringify(fleet)).digest("base64url").slice(0, 16);
        if (id !== sent) send("fleet", fleet, id);
        sent = id;
        await Promise.all([delay(restMs), delay(lookAgainMs, null, { signal: changed.signal }).catch(() => {})]);
      }
    } finally {
      stopListening();
      marks.off("read", wake);
    }
  };
}

function jobFeed({ campaigns, service, caller, now }: Visit, id: string, version: number): Feed {
  return async ({ send, gone }, lastId, check) => {
    const after = /^\d+$/.test(lastId) && Number(lastId) <= version ? Number(lastId) : 0;
    for await (const { campaign, entries, remark } of campaigns.follow(id, after, gone)) {
      await Promise.all([check(), service.campaign(caller, id)]);
      if (entries.length > 0) {
        const lines = narrate(campaign, entries)
          .slice(-mostLines)
          .map(({ at, line }) => ({ at: isoTime(at), line }));
        send("progress", { status: jobRow(campaign), lines } satisfies JobProgress, String(campaign.version));
      }
      if (remark !== null) send("activity", { at: isoTime(now()), line: remark } satisfies JobActivity);
    }
  };
}
