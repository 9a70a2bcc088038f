import { EventEmitter } from "node:events";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Logger } from "pino";
import { z } from "zod";
import { InputError } from "../../lib/errors/input-error.ts";
import { campaignId, everyone } from "../../src/operations/define.ts";
import { nameOf } from "../../src/operations/results/me.ts";
import { callerOf, contextOf } from "../http/auth.ts";
import { eventStream } from "../http/event-stream.ts";
import { HttpError } from "../http/problems.ts";
import { type Feed, fleetFeed, jobFeed } from "./feeds.ts";

const maxStreams = 20;
const heartbeatMs = 15_000;

export function streamRoutes(server: FastifyInstance, log: Logger): void {
  const streamsOf = new Map<string, number>();
  // A read mark is in no campaign's log, so the log's signal does not tell of it.
  const marks = new EventEmitter().setMaxListeners(0);
  server.addHook("onResponse", async ({ routeOptions }) => {
    if (routeOptions.url === "/api/inbox/:id/read") marks.emit("read");
  });

  async function serve(request: FastifyRequest, reply: FastifyReply, feed: Feed): Promise<void> {
    const context = contextOf(request);
    const name = nameOf(context);
    const count = (change: number): unknown => streamsOf.set(name, (streamsOf.get(name) ?? 0) + change);
    if (streamsOf.get(name) === maxStreams) {
      throw new HttpError(429, "too_many", `You have ${maxStreams} streams open, which is the limit. Close one.`);
    }
    async function check(): Promise<void> {
      if (!(await callerOf(request, context))) throw new InputError("The token has ended.");
    }

    count(1);
    const stream = eventStream(reply.hijack().raw);
    const heartbeat = setInterval(() => check().then(stream.beat, () => reply.raw.destroy()), heartbeatMs);
    await feed(stream, String(request.headers["last-event-id"] ?? ""), check).catch((err: unknown) => {
      if (!(err instanceof InputError || stream.gone.aborted)) log.error({ err }, "A stream failed");
    });
    clearInterval(heartbeat);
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
    (request, reply) => serve(request, reply, fleetFeed(contextOf(request), request.query.everyone, marks)),
  );
  server.get<{ Params: { id: string } }>(
    "/api/jobs/:id/stream",
    described("Server-sent events: a campaign's `progress` and its agent's `activity`", {
      params: z.object({ id: campaignId }),
    }),
    async (request, reply) => {
      const context = contextOf(request);
      const { id, version } = await context.service.campaign(context.caller, request.params.id);
      return serve(request, reply, jobFeed(context, id, version));
    },
  );
}
