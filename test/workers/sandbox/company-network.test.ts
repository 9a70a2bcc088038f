import { createServer } from "node:https";
import { expect, test } from "vitest";
import { companyNetwork } from "../../stand-ins/company-network.ts";
import { inOrder } from "../../stand-ins/model/script.ts";
import { agentPrograms, heard, say, scriptedAgent, shell } from "../../support/agents.ts";
import { bench } from "../agents/bench.ts";

test.each(agentPrograms)("%s and its commands use the worker's proxy, NO_PROXY and CA", async (kind) => {
  const network = await companyNetwork();
  const serve = (text) => network.outside(createServer(network.keys, (_, response) => response.end(text)));
  const [far, repository] = [await serve("far "), await serve("")];
  const commands = `curl -sS https://${far} && git ls-remote https://${repository} && echo $NO_PROXY`;
  const { model, env } = await scriptedAgent(kind, inOrder(shell(commands), say("Done.")));
  const api = await network.inFrontOf(model.url);
  const moved = Object.entries(env).map(([name, value]) => [name, value.replace(model.url, `https://${api}`)]);
  const { run } = await bench(kind, { ...Object.fromEntries(moved), ...network.env, NO_PROXY: "corp.example" });

  const { ending } = await run("Begin.");

  expect(ending).toEqual({ kind: "finished" });
  expect(heard(model, "tool")[0]).toContain("far corp.example,localhost");
  expect(new Set(network.tunnels)).toEqual(new Set([api, far, repository]));
});
