import type { FastifyInstance } from "fastify";
import { contextOf } from "../http/auth.ts";

/** Nothing is loaded or watched until the first scrape. */
export function metricsRoute(server: FastifyInstance): void {
  server.get("/metrics", { schema: { hide: true } }, async (request, reply) => {
    const registry = await (await import("./measure.ts")).measure(contextOf(request));
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
