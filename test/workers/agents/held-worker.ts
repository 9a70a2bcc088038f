// A worker in miniature whose gate never answers, for tests that kill it: held-worker.js KIND SANDBOX CLONE HOME TOOLS
import type { AgentKind } from "../../../config/settings.ts";
import { openSandbox } from "../../../workers/sandbox/open-sandbox.ts";
import { agents } from "../../../workers/sessions/agents.ts";

const [kind, mode, clone = "", home = "", tools = ""] = process.argv.slice(2);
const sandbox = await openSandbox({ mode: mode === "none" ? mode : "bubblewrap", hostEnv: process.env, hidden: [] });
agents[kind as AgentKind].start({
  settings: { kind: kind as AgentKind, model: null, command: null, env: [] },
  runner: sandbox.runner({ cwd: clone, home, writable: [], readable: [], gpu: false, network: true, env: {} }),
  ...{ role: "implement", sessionId: "s1", experiment: 0, prompt: "Begin.", memo: null, budgetUsd: null },
  ...{ clone, home, sessionDir: home, tools: JSON.parse(tools), hostEnv: process.env, fileEnv: {} },
  onActivity() {},
  gate: ({ command }) => new Promise(() => console.log(command)),
});
