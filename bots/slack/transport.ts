import type { IncomingMessage, ServerResponse } from "node:http";
import type { Receiver } from "@slack/bolt";

/** How Slack reaches the bot: a socket that the bot opens, or signed requests. */
export interface Transport {
  receiver: Receiver;
  handleRequest: ((request: IncomingMessage, response: ServerResponse) => void) | null;
  /** Resolves once Slack can get through. The transport then lasts until it drops or the signal closes it. */
  open(signal: AbortSignal): Promise<{ closed: Promise<unknown> }>;
}
