import { randomBytes } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import fastify from "fastify";
import type { Tool } from "./tool.ts";

/** Serves each run its tools over MCP, on loopback. */
export interface ToolServer {
  grant(tools: Tool[]): Grant;
  close(): Promise<void>;
}

export interface Grant {
  url: string;
  /** Good for these tools alone, until it is revoked. */
  token: string;
  revoke(): void;
}

const largestCall = 1024 * 1024;

export async function openToolServer(): Promise<ToolServer> {
  const granted = new Map<string, Tool[]>();
  const server = fastify({ bodyLimit: largestCall, forceCloseConnections: true });
  // A script's one-line POST rarely names its content type.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "string" }, (_request, body, done) => done(null, body));

  server.all<{ Body: string }>("/mcp", async (request, reply) => {
    const tools = granted.get(request.headers.authorization?.replace(/^Bearer /i, "") ?? "");
    if (!tools) return reply.code(401).send({ error: "This token is not that of a live run." });
    if (request.method !== "POST") return reply.code(405).header("allow", "POST").send();
    const response = await answer(tools, request.body);
    return reply
      .code(response.status)
      .type("application/json")
      .send(await response.text());
  });
  const address = await server.listen({ host: "127.0.0.1", port: 0 });

  return {
    grant(tools) {
      const token = randomBytes(32).toString("base64url");
      granted.set(token, tools);
      return { url: `${address}/mcp`, token, revoke: () => granted.delete(token) };
    },
    close: () => server.close(),
  };
}

/** Stateless: every request meets a new server, so no call needs a handshake before it. */
async function answer(tools: Tool[], body: string): Promise<Response> {
  const mcp = new McpServer({ name: "kapso", version: "1" });
  for (const { name, description, input, call } of tools) {
    mcp.registerTool(name, { description, inputSchema: input }, async (given) => ({
      content: [{ type: "text", text: await call(given) }],
    }));
  }
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await mcp.connect(transport);
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return transport
    .handleRequest(new Request("http://localhost/mcp", { method: "POST", headers, body }))
    .finally(() => mcp.close());
}
