import { once } from "node:events";
import type { OutgoingHttpHeaders, RequestOptions } from "node:http";
import https from "node:https";
import { isIP, type Socket } from "node:net";
import tls from "node:tls";
import { Agent, setGlobalDispatcher } from "undici";
import { dial, hasProxy, type Place, withoutBrackets } from "./proxy.ts";

// A company's own CA needs no code here: Node reads NODE_EXTRA_CA_CERTS as it starts.

/** Sends this process's `fetch` calls and `ws` sockets through the proxy that its variables name, if any. */
export function useProxy(env: NodeJS.ProcessEnv): void {
  const dispatcher = proxyDispatcher(env);
  if (!dispatcher) return;
  setGlobalDispatcher(dispatcher);

  // discord.js takes no agent for its gateway, and `ws` sets aside the global one. This is the only way in.
  const { request } = https;
  const createConnection = (
    { host, port }: RequestOptions,
    done: (error: Error | null, socket?: Socket) => void,
  ): void =>
    void open({ host: String(host), port: Number(port), secure: true }, env).then((socket) => done(null, socket), done);
  https.request = ((options: { headers?: OutgoingHttpHeaders }, ...rest: []) =>
    request(
      options.headers?.Upgrade === "websocket" ? ({ ...options, createConnection } as RequestOptions) : options,
      ...rest,
    )) as typeof request;
}

/** Undefined with no proxy. `onSocket` is for a caller that must be able to destroy a connection that has stalled. */
export function proxyDispatcher(env: NodeJS.ProcessEnv, onSocket?: (socket: Socket) => void): Agent | undefined {
  if (!hasProxy(env)) return undefined;
  return new Agent({
    connect({ hostname, port, protocol }, done) {
      const secure = protocol === "https:";
      const opened = (socket: Socket): void => {
        onSocket?.(socket);
        done(null, socket);
      };
      open({ host: hostname, port: Number(port) || (secure ? 443 : 80), secure }, env).then(opened, (error: Error) =>
        done(error, null),
      );
    },
  });
}

const HANDSHAKE_MS = 15_000;

async function open(place: Place, env: NodeJS.ProcessEnv): Promise<Socket> {
  const socket = await dial(place, env);
  if (!place.secure) return socket;
  const host = withoutBrackets(place.host);
  const secured = tls.connect({ socket, host, ...(!isIP(host) && { servername: host }) });
  await once(secured, "secureConnect", { signal: AbortSignal.timeout(HANDSHAKE_MS) }).catch((error: Error) => {
    secured.destroy();
    throw error;
  });
  return secured;
}
