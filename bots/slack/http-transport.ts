import { once } from "node:events";
import { HTTPReceiver } from "@slack/bolt";
import { boltLogger, type SlackOptions } from "./options.ts";
import type { Transport } from "./transport.ts";

const path = "/slack/events";

/** Bolt checks each request's size, signature and age. The server is the hub's. */
export function httpTransport(signingSecret: string, { log }: SlackOptions): Transport {
  let listening: AbortSignal | null = null;
  const receiver = new HTTPReceiver({
    signingSecret,
    endpoints: path,
    bodyLimit: 1024 * 1024,
    logger: boltLogger(log),
    async processEventErrorHandler({ response }) {
      if (!response.headersSent) response.writeHead(500).end();
      return true; // Answered, so Bolt can drop its three-second timer.
    },
  });

  return {
    receiver,
    handleRequest(request, response) {
      if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();
      if (!listening || listening.aborted) return void response.writeHead(503).end();
      request.url = path; // The hub has routed it, and Bolt throws at any other spelling.
      receiver.requestListener(request, response);
    },
    async open(signal) {
      listening = signal;
      return { closed: once(signal, "abort") };
    },
  };
}
