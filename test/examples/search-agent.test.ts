import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../lib/package-files.ts";
import { readTag } from "../../lib/text/tags.ts";
import { scratchFolder } from "../config/saved-files.ts";

async function toolServer() {
  const calls = [];
  const server = createServer(async (request, response) => {
    const { id, params } = await json(request);
    calls.push({ authorization: request.headers.authorization, ...params });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: { content: [{ type: "text", text: "Asked." }] } }));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => server.close());
  return { calls, url: `http://127.0.0.1:${server.address().port}/mcp` };
}

test("the search improves the score, is blocked by the missing table, and meets the target once it has it", async () => {
  const [cwd, session, tools] = [scratchFolder(), scratchFolder(), await toolServer()];
  cpSync(packageFile("examples/churn"), cwd, { recursive: true });
  const run = async (role, tag, more = {}) => {
    const env = { KAPSO_ROLE: role, KAPSO_SESSION_DIR: session, KAPSO_TOOLS_URL: tools.url, KAPSO_TOOLS_TOKEN: "t" };
    const options = { cwd, env: { ...env, ...more }, extendEnv: false, input: "The prompt" };
    const { stdout } = await execa(process.execPath, [packageFile("examples/search-agent/search.mjs")], options);
    return readTag(stdout, tag);
  };
  const implement = async (more) => Number(await run("implement", "score", more));

  const [first, second] = [await implement(), await implement()];
  expect(second).toBeGreaterThan(first);
  expect(tools.calls).toEqual([]);
  expect(await run("judge", "goal_achieved")).toBe("false");

  expect(await run("ideate", "idea")).toContain("Join kapso_datasets/support_tickets.csv");
  expect(await implement()).toBe(second);
  const request = { key: "file:support_tickets.csv", hit: expect.stringContaining("ENOENT") };
  expect(tools.calls).toMatchObject([
    { authorization: "Bearer t", name: "request_from_user", arguments: { requests: [request] } },
  ]);

  await implement({ KAPSO_RESUMED: "1" });
  expect(tools.calls, "a reply without the file is asked again").toHaveLength(2);

  cpSync(packageFile("examples/support-desk"), join(cwd, "kapso_datasets"), { recursive: true });
  expect(await implement({ KAPSO_RESUMED: "1" })).toBeGreaterThan(0.85);
  expect(await run("judge", "goal_achieved")).toBe("true");
});

test("the example's data is what its script writes", async () => {
  const folder = scratchFolder();
  cpSync(packageFile("examples"), folder, { recursive: true, filter: (path) => !path.endsWith(".csv") });
  await execa(process.execPath, [join(folder, "make-churn-data.mjs")]);
  for (const path of ["churn/data/train.csv", "churn/kapso_evaluation/test.csv", "support-desk/support_tickets.csv"]) {
    expect(readFileSync(join(folder, path), "utf8")).toBe(readFileSync(packageFile("examples", path), "utf8"));
  }
});
