import type { IncomingMessage, ServerResponse } from "node:http";
import fastify from "fastify";
import { errorCode } from "../config/files/unreadable.ts";
import { InputError } from "../config/input-error.ts";

export type RawHandler = (request: IncomingMessage, response: ServerResponse) => void;

export interface WebOptions {
  host: string;
  port: number;
  /** What keeps the hub from doing its work now. */
  problems(): string[];
  slackEvents: RawHandler | null;
}

export async function openWeb(options: WebOptions): Promise<{ url: string; close(): Promise<void> }> {
  const { host, port, problems, slackEvents } = options;
  const server = fastify({ forceCloseConnections: true });

  server.get("/healthz", async () => ({ ok: true }));
  server.get("/readyz", async (_request, reply) => {
    const found = problems();
    return reply.code(found.length === 0 ? 200 : 503).send({ ok: found.length === 0, problems: found });
  });

  if (slackEvents) {
    // Slack signs the bytes of the body, so Bolt has to be the one that reads them.
    await server.register(async (scope) => {
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser("*", (_request, _body, done) => done(null));
      scope.post("/slack/events", (request, reply) => slackEvents(request.raw, reply.hijack().raw));
    });
  }

  const url = await server.listen({ host, port }).catch((error: unknown) => {
    const cause = errorCode(error) === "EADDRINUSE" ? "another program is using it" : (error as Error).message;
    throw new InputError(`KAPSO_HOST, KAPSO_PORT: cannot listen on ${host}:${port}: ${cause}. Choose another.`);
  });
  return { url, close: () => server.close() };
}
