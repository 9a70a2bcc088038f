import {
  type ClientContext,
  type McpServer,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  RequestError,
  type SessionConfigOption,
} from "@agentclientprotocol/sdk";
import type { Turn } from "../agent.ts";
import type { Failure } from "../driven/driver.ts";

const authRequired = RequestError.authRequired().code;

/** Every agent takes an MCP server as a program, and only some take a URL. This one posts each line that it reads. */
const relay = `
const { KAPSO_TOOLS_URL: url, KAPSO_TOOLS_TOKEN: token } = process.env;
const headers = {
  authorization: "Bearer " + token,
  accept: "application/json, text/event-stream",
  "content-type": "application/json",
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  require("node:http").request(url, { method: "POST", headers }, async (response) => {
    if (response.statusCode >= 400) throw new Error("Kapso's tools answered " + response.statusCode);
    const body = await require("node:stream/consumers").text(response);
    if (body) console.log(body);
  }).end(line);
});`;

/** Starts a session, or loads the one named. Returns its id, or the failure. */
export async function openSession(agent: ClientContext, turn: Turn, id: string | null): Promise<string | Failure> {
  const { protocolVersion, agentCapabilities: can = {} } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo: { name: "kapso", version: "1" },
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    return {
      kind: "error",
      cause: `The agent speaks version ${protocolVersion} of the protocol, not ${PROTOCOL_VERSION}.`,
    };
  }
  const place: NewSessionRequest = {
    cwd: turn.clone,
    mcpServers: [toolServer(turn, can.mcpCapabilities?.http === true), ...otherServers(turn)],
  };
  if (id === null) {
    const { sessionId, configOptions } = await agent.request("session/new", place);
    return chooseModel(agent, turn, sessionId, configOptions);
  }

  const method = can.sessionCapabilities?.resume ? "session/resume" : can.loadSession && "session/load";
  if (!method) return { kind: "transcript", cause: "This agent cannot load a session, so it cannot continue one." };
  return agent.request(method, { ...place, sessionId: id }).then(
    (loaded) => chooseModel(agent, turn, id, loaded?.configOptions),
    (error) => failureOf(error, "transcript"),
  );
}

export function failureOf(error: unknown, kind: Failure["kind"] = "error"): Failure {
  if (!(error instanceof RequestError)) return { kind, cause: String(error) };
  const cause = error.data ? `${error.message}: ${JSON.stringify(error.data)}` : error.message;
  return { kind: error.code === authRequired ? "login" : kind, cause };
}

/** The protocol needs a program's absolute path, and a server may not inherit the agent's variables. */
function otherServers({ mcpServers = {}, fileEnv }: Turn): McpServer[] {
  return Object.entries(mcpServers).map(([name, { command, env }]) => ({
    name,
    command: "/usr/bin/env",
    args: command,
    env: pairs({ ...fileEnv, ...env }),
  }));
}

function toolServer({ tools: { url, token } }: Turn, takesUrl: boolean): McpServer {
  if (takesUrl) return { type: "http", name: "kapso", url, headers: pairs({ Authorization: `Bearer ${token}` }) };
  const env = pairs({ KAPSO_TOOLS_URL: url, KAPSO_TOOLS_TOKEN: token });
  return { name: "kapso", command: process.execPath, args: ["-e", relay], env };
}

function pairs(named: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(named).map(([name, value]) => ({ name, value }));
}

async function chooseModel(
  agent: ClientContext,
  { settings: { model } }: Turn,
  sessionId: string,
  options?: SessionConfigOption[] | null,
): Promise<string | Failure> {
  if (!model) return sessionId;
  const option = options?.find(({ category }) => category === "model");
  if (!option) {
    return { kind: "error", cause: "This agent offers no choice of model. Name the model in its `command`." };
  }
  await agent.request("session/set_config_option", { sessionId, configId: option.id, value: model });
  return sessionId;
}
