import { createServer, request, type Server } from "node:http";
import type { Socket } from "node:net";
import { pipeline } from "node:stream";
import { dial } from "../../../lib/network.ts";

/** The HTTP proxy through which a service in its own network calls others. It uses the company's proxy, if any. */
export function egressProxy(env: NodeJS.ProcessEnv): Server {
  async function reach(address: string, secure: boolean): Promise<Socket> {
    const { hostname, port } = new URL(address);
    return dial({ host: hostname, port: Number(port) || 80, secure }, env);
  }

  const server = createServer({ requestTimeout: 0 }, async (incoming, response) => {
    const fail = ({ message }: Error): unknown =>
      response.headersSent ? response.destroy() : response.writeHead(502).end(message);
    try {
      const { url = "", method, headers } = incoming;
      const socket = await reach(url, false);
      response.on("close", () => socket.destroy());
      const outgoing = request(url, { method, headers, createConnection: () => socket }, (answer) =>
        pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => {}),
      );
      incoming.pipe(outgoing.on("error", fail));
    } catch (error) {
      fail(error as Error);
    }
  });

  return server.on("connect", async ({ url }, caller, head) => {
    caller.on("error", () => {});
    const socket = await reach(`http://${url}`, true).catch(() => null);
    if (!socket) return void caller.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    caller.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.write(head);
    pipeline(caller, socket, caller, () => {});
  });
}
