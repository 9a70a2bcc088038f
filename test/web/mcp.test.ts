import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { webHub } from "./hub.ts";

test("over stdio, an assistant builds, replies and reads the Solution with its person's rights", async () => {
  const { puppet, kapso, as } = await webHub();
  const [ben, vic] = await Promise.all([as("ben"), as("vic")]);
  async function assistantOf(token: string) {
    const client = new Client({ name: "test", version: "1" });
    onTestFinished(() => client.close());
    const args = [resolve(import.meta.dirname, "../../dist/app/kapso.js"), "mcp"];
    const env = { ...kapso.env, KAPSO_TOKEN: token };
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: kapso.root }));
    async function call(name: string, input = {}) {
      const { structuredContent, content } = await client.callTool({ name, arguments: input });
      return structuredContent ?? content[0].text;
    }
    return { client, call };
  }
  const [bens, vics, nobodys] = await Promise.all([ben.token, vic.token, ""].map(assistantOf));

  const { tools } = await bens.client.listTools();
  expect(tools).toEqual((await (await ben.mcp()).listTools()).tools);
  expect(tools.find(({ name }) => name === "approve").annotations.readOnlyHint).toBe(false);
  expect(await vics.call("start_campaign", { project: "churn" })).toContain("Viewers can only read");
  expect(await nobodys.call("list_inbox")).toContain("KAPSO_TOKEN: it is unknown");
  expect(await bens.call("start_campaign", { project: "churn", taget: 1 })).toContain("taget");

  await bens.call("start_campaign", { project: "churn" });
  await (await puppet.next()).ask("env:API_KEY");
  const [{ id }] = (await bens.call("list_inbox")).items;
  expect((await bens.call("reply", { id, note: "added it" })).item).toMatchObject({ settled_by: "ben", door: "mcp" });
  await (await puppet.next()).score(0.9);
  await kapso.stopped("goal_achieved");
  expect((await vics.call("read_campaign", { id: "churn-1" })).solution.score).toBe(0.9);
});
