import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import type { Tool } from "./tool.ts";

/** Making one is most of the cost of a server. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** Stateless: every request meets a new server, so no call needs a handshake before it. */
export async function answerCall(tools: Tool[], body: string): Promise<Response> {
  const mcp = new McpServer({ name: "kapso", version: "1" }, { jsonSchemaValidator });
  for (const { name, description, input, call } of tools) {
    mcp.registerTool(name, { description, inputSchema: input }, async (given) => ({
      content: [{ type: "text", text: await call(given) }],
    }));
  }
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await mcp.connect(transport);
  // A script's one-line POST rarely names either type.
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return transport
    .handleRequest(new Request("http://localhost/mcp", { method: "POST", headers, body }))
    .finally(() => mcp.close());
}
