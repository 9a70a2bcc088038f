import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished } from "vitest";
import { dial } from "../../app/hub-client/connection.ts";
import { socketPath } from "../../queue/embedded/socket-path.ts";
import { driven } from "../app/scenes.ts";
import type { Setup } from "../support/installation.ts";

export const people = [
  { name: "ana", role: "admin" },
  { name: "ben", role: "member" },
  { name: "vic", role: "viewer" },
];

/** `kapso serve` with an agent that the test drives, and the way to call it as a listed person. */
export async function webHub(setup: Setup = {}, ...flags: string[]) {
  const { puppet, kapso } = await driven({ ...setup, config: { people, ...setup.config } });
  const hub = await kapso.serve(...flags);

  /** By the hub's socket, which spares each token the start of a command. */
  async function as(person: string) {
    const socket = await dial(socketPath(kapso.home, "hub"), "terminal");
    const { token } = await socket.call("create_token", { person }).finally(socket.close);
    return client(hub.url, token);
  }
  return { puppet, kapso, hub, as };
}

export type ApiClient = ReturnType<typeof client>;

export function client(url: string, token: string) {
  const headers = { authorization: `Bearer ${token}` };
  async function send(method: string, path: string, body?: object) {
    const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  }
  async function ok(method: string, path: string, body?: object) {
    const answer = await send(method, path, body);
    expect(answer, JSON.stringify(answer.body)).toMatchObject({ status: 200 });
    return answer.body;
  }
  const get = (path: string) => ok("GET", path);

  return {
    token,
    headers,
    send,
    get,
    post: (path: string, body?: object) => ok("POST", path, body),

    async stopped(reason: string, id = "churn-1") {
      await expect
        .poll(async () => (await get(`/api/jobs/${id}`)).status.stopped_reason, { interval: 100 })
        .toBe(reason);
      return get(`/api/jobs/${id}`);
    },

    async mcp() {
      const mcp = new Client({ name: "test", version: "1" });
      onTestFinished(() => mcp.close());
      await mcp.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
      return mcp;
    },

    /** Server-sent events, gathered as they come. */
    async stream(path: string, lastId?: string) {
      const leaving = new AbortController();
      const resuming = lastId ? { "last-event-id": lastId } : {};
      const response = await fetch(url + path, { headers: { ...headers, ...resuming }, signal: leaving.signal });
      onTestFinished(() => leaving.abort());
      const events = [];
      async function gather() {
        let text = "";
        for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
          const blocks = (text + chunk).split("\n\n");
          text = blocks.pop();
          for (const block of blocks) {
            const [id, event, data] = ["id", "event", "data"].map(
              (name) => new RegExp(`^${name}: (.*)$`, "m").exec(block)?.[1],
            );
            if (event) events.push({ id, event, data: JSON.parse(data) });
          }
        }
      }
      return { status: response.status, events, ended: gather().catch(() => {}), close: () => leaving.abort() };
    },
  };
}
