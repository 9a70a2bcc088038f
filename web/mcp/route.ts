import type { FastifyInstance } from "fastify";
import type { Logger } from "pino";
import { perform } from "../../src/operations/operations.ts";
import { contextOf } from "../http/auth.ts";
import { HttpError, problemOf } from "../http/problems.ts";

/** Stateless: every request meets a new server, so each is made with the rights of the token that it carries. */
export function mcpRoute(server: FastifyInstance, log: Logger): void {
  server.all("/mcp", { schema: { hide: true } }, async (request, reply) => {
    if (request.method !== "POST") throw new HttpError(405, "post_only", "/mcp takes only POST.", { allow: "POST" });
    // A batch would be many calls for one count against the rate limit.
    if (Array.isArray(request.body)) throw new HttpError(400, "bad_input", "/mcp takes one message a request.");

    // The SDK is slow to load, and many hubs never need it.
    const [{ mcpServer }, { WebStandardStreamableHTTPServerTransport }] = await Promise.all([
      import("./server.ts"),
      import("@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js"),
    ]);
    const mcp = mcpServer((operation, input) =>
      perform(contextOf(request), operation, input).catch((error: unknown) => {
        throw new Error(problemOf(error, log).error);
      }),
    );
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await mcp.connect(transport);
    const version = request.headers["mcp-protocol-version"];
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(version ? { "mcp-protocol-version": String(version) } : {}),
    };
    const response = await transport
      .handleRequest(new Request("http://localhost/mcp", { method: "POST", headers }), { parsedBody: request.body })
      .finally(() => mcp.close());
    return reply
      .code(response.status)
      .type("application/json")
      .send(await response.text());
  });
}
