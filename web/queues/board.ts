import type { IncomingMessage, ServerResponse } from "node:http";
import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import type { Queue } from "bullmq";
import fastify from "fastify";
import type { Logger } from "pino";
import { answerProblems } from "../http/problems.ts";
import { headersAllowing } from "../http/security.ts";
import { readOnlyAdapter } from "./adapter.ts";

export interface Board {
  /** The caller must check the person's rights. */
  serve(queues: Queue[], request: IncomingMessage, response: ServerResponse): void;
}

/** Its page has a <base>, and styles that are inline or made by its scripts. */
const headers = headersAllowing({ "base-uri": "'self'", "style-src": "'self' 'unsafe-inline'" });

const uiConfig = {
  boardTitle: "Kapso",
  miscLinks: [{ text: "Console", url: "/fleet" }],
  hideDocsLink: true,
};

/** Fastify accepts no new route once it listens, so requests are forwarded to a server of the board's own. */
export async function openBoard(basePath: string, log: Logger): Promise<Board> {
  const server = fastify();
  answerProblems(server, log);
  server.addHook("onRequest", async (_request, reply) => {
    reply.headers(headers);
  });

  const { serverAdapter, routes } = readOnlyAdapter();
  const { replaceQueues } = createBullBoard({ queues: [], serverAdapter, options: { uiConfig } });
  await server.register(routes, { prefix: basePath });
  await server.ready();

  return {
    serve(queues, request, response) {
      // The config may have gained a label since the last request.
      replaceQueues(queues.map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })));
      server.routing(request, response);
    },
  };
}
