import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Logger } from "pino";
// Not on first use: Node never retries an import that failed, and every later session would go without its tools.
import { answerCall } from "./answer-call.ts";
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

const maxCallBytes = 1024 * 1024;

export async function openToolServer(log: Logger): Promise<ToolServer> {
  const granted = new Map<string, Tool[]>();

  async function answer(request: IncomingMessage): Promise<Response> {
    const tools = granted.get(request.headers.authorization?.replace(/^Bearer /i, "") ?? "");
    if (!tools) return refusal(401, "This token is not that of a live run.");
    if (request.method !== "POST" || request.url !== "/mcp") return refusal(405, "Only POST /mcp is served.");
    const body = await readBody(request);
    if (body === null) return refusal(413, "A call can hold 1 MB.");
    return answerCall(tools, body);
  }

  const server = createServer(async (request, reply) => {
    const response = await answer(request).catch((err: Error) => {
      log.error({ err }, "A session's tool call could not be answered");
      return refusal(500, err.message);
    });
    reply.writeHead(response.status, { "content-type": "application/json" }).end(await response.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;

  return {
    grant(tools) {
      const token = randomBytes(32).toString("base64url");
      granted.set(token, tools);
      return { url, token, revoke: () => granted.delete(token) };
    },
    async close() {
      server.close().closeAllConnections();
    },
  };
}

/** Null when it is too large. The rest is read and dropped, so that the caller gets to hear why. */
async function readBody(request: IncomingMessage): Promise<string | null> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= maxCallBytes) chunks.push(chunk);
  }
  return size > maxCallBytes ? null : Buffer.concat(chunks).toString();
}

function refusal(status: number, error: string): Response {
  return Response.json({ error }, { status });
}
