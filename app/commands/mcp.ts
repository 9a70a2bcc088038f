import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { mcpServer } from "../../web/mcp/server.ts";
import { withHub } from "../hub-client/hub-client.ts";
import type { Run } from "../terminal/invocation.ts";

/** Each call reaches the hub anew, so an assistant that stays open all day holds no hub, and outlives a restart. */
export const run: Run = async ({ env }) => {
  // A variable that is set but empty must not fall back on the terminal's own rights.
  const token = env.KAPSO_TOKEN?.trim();
  const underWay = new Set<Promise<object>>();
  const server = mcpServer(({ name }, input) => {
    const call = withHub(env, "terminal", (hub) => hub.call("api", { name, input, token }));
    underWay.add(call);
    return call.finally(() => underWay.delete(call));
  });
  await server.connect(new StdioServerTransport());
  await once(process.stdin, "end");
  // A script that pipes its requests in still gets their answers.
  do {
    await Promise.allSettled(underWay);
    await setImmediate();
  } while (underWay.size > 0);
  return 0;
};
