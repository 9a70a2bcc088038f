import type { Socket } from "node:net";
import { SocketModeReceiver } from "@slack/bolt";
import { proxyDispatcher } from "../../lib/network.ts";
import { boltLogger, clientOptions, requestTimeoutMs, type SlackOptions } from "./options.ts";
import { tryToken } from "./tokens.ts";
import type { Transport } from "./transport.ts";

/** The SDK pings Slack, and closes a socket that has not answered for five seconds. */
export function socketTransport(appToken: string, options: SlackOptions): Transport {
  let attempt = new AbortController();
  let tunnel: Socket | undefined;
  const receiver = new SocketModeReceiver({
    appToken,
    dispatcher: proxyDispatcher(process.env, (socket) => {
      tunnel = socket;
    }),
    logger: boltLogger(options.log),
    // The SDK's own reconnect meets a revoked token or a network fault with an unhandled rejection.
    autoReconnectEnabled: false,
    installerOptions: {
      clientOptions: {
        ...clientOptions(options),
        fetch: (url, init) => fetch(url, { ...init, signal: attempt.signal }),
      },
    },
  });
  const { client } = receiver;
  // The SDK destroys a stalled socket only if its own dispatcher opened it.
  client.on("disconnected", () => tunnel?.destroy());

  return {
    receiver,
    handleRequest: null,
    async open(signal) {
      attempt = new AbortController();
      const hangUp = (): void => {
        attempt.abort();
        void client.disconnect();
      };
      const release = (): void => signal.removeEventListener("abort", hangUp);
      signal.addEventListener("abort", hangUp);
      // The SDK would wait for Slack's greeting for ever.
      const deadline = setTimeout(hangUp, requestTimeoutMs);
      try {
        await tryToken("SLACK_APP_TOKEN", appToken, () => client.start());
        return { closed: new Promise((resolve) => client.once("disconnected", resolve)).finally(release) };
      } catch (error) {
        release();
        throw error;
      } finally {
        clearTimeout(deadline);
      }
    },
  };
}
