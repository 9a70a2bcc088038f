import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
// Node 20's own fetch never settles when its first connection is closed at once, as by a proxy with no hub behind it.
import { Agent, fetch, type RequestInit, type Response } from "undici";
import { Fault, FaultError } from "../../lib/errors/fault.ts";

/** A worker's HTTP client for a hub on another machine. */
export interface HubClient {
  url: string;
  authorization: string;
  /** One attempt. Throws HubUnavailable when a retry might succeed. */
  request(path: string, init?: RequestInit): Promise<Response>;
  /** Retries for as long as the hub is unavailable. */
  retrying<T>(attempt: () => Promise<T>): Promise<T>;
}

/** `status` is null when nothing answered. */
export class HubUnavailable extends Error {
  readonly status: number | null;

  constructor(message: string, status: number | null = null) {
    super(message);
    this.status = status;
  }
}

const retryMs = 500;
/** A cut network link raises no error, so this long a silence counts as a failure. */
export const maxSilenceMs = 60_000;

export function openHubClient(hubUrl: string, token: string, log: Logger): HubClient {
  const url = `${hubUrl.replace(/\/$/, "")}/depot`;
  const authorization = `Basic ${Buffer.from(`worker:${token}`).toString("base64")}`;
  // The hub is reached directly, like Redis, and never through a proxy for the outside world.
  const dispatcher = new Agent();
  let outage: HubUnavailable | null = null;

  async function request(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = { authorization, "content-type": "application/json" };
    const signal = AbortSignal.timeout(maxSilenceMs);
    const response = await fetch(url + path, { dispatcher, headers, redirect: "manual", signal, ...init }).catch(
      throwUnavailable,
    );
    // A hub with no worker token may answer with the console's page.
    if (response.ok && !response.headers.get("content-type")?.startsWith("text/html")) return response;
    const said = await response.text().catch(throwUnavailable);
    if (response.status === 422) throw new FaultError(Fault.parse(JSON.parse(said)));
    if (response.status === 400) throw new Error(`The hub refused a request: ${said}`);
    // This includes a changed token, which is not the campaign's fault, so its run waits for the operator.
    throw new HubUnavailable(`it answered ${response.status}`, response.status);
  }

  async function retrying<T>(attempt: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        const result = await attempt();
        if (outage) log.info("The hub is back");
        outage = null;
        return result;
      } catch (error) {
        if (!(error instanceof HubUnavailable)) throw error;
        if (error.status !== outage?.status) log.warn(`Waiting for the hub: ${error.message}`);
        outage = error;
      }
      await delay(retryMs);
    }
  }

  return { url, authorization, request, retrying };
}

export function throwUnavailable(error: Error): never {
  throw new HubUnavailable((error.cause instanceof Error && error.cause.message) || error.message);
}
