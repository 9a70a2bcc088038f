import { request } from "node:http";
import { setTimeout } from "node:timers/promises";
import { InputError } from "../../../lib/errors/input-error.ts";
import { mask } from "../../../lib/secrets/mask.ts";

export interface Call {
  method: string;
  path: string;
  /** Text is sent as it is, and anything else as JSON. */
  body?: unknown;
}

/** With no status, the text says why nothing answered. */
interface Answer {
  status: number | null;
  text: string;
}

const healthCall: Call = { method: "GET", path: "/health" };
const healthTimeoutMs = 5000;
const callTimeoutMs = 60_000;
const maxAnswerLength = 64 * 1024;

export async function isHealthy(url: string): Promise<boolean> {
  return isUp(await send(url, healthCall, healthTimeoutMs));
}

export async function awaitHealth(url: string, isRunning: () => Promise<boolean>, limitMs: number): Promise<void> {
  const deadline = Date.now() + limitMs;
  for (let pause = 25; ; pause = Math.min(2 * pause, 500)) {
    const answer = await send(url, healthCall, healthTimeoutMs);
    if (!(await isRunning())) {
      throw new InputError("the start command ended before it answered. It must stay in the foreground.");
    }
    if (isUp(answer)) return;
    if (Date.now() > deadline) {
      const last = answer.status === null ? "Nothing answered HTTP on $PORT" : `GET /health answered ${answer.status}`;
      throw new InputError(`it was not healthy within ${limitMs / 1000} s. ${last}.`);
    }
    await setTimeout(pause);
  }
}

/** A service may have no page at `/`, so the default call fails only on a server error. */
export async function makeTestCall(url: string, named: Call | null, secrets: string[]): Promise<void> {
  const call = named ?? { method: "GET", path: "/" };
  const answer = await send(url, call, callTimeoutMs);
  if (named ? answer.status !== null && answer.status < 400 : isUp(answer)) return;
  const outcome = answer.status === null ? "got no answer" : `answered ${answer.status}`;
  const said = mask(answer.text, secrets).trim().slice(0, 300);
  throw new InputError(`${call.method} ${call.path} ${outcome}${said ? `: ${said}` : "."}`);
}

/** A server with no such route answers 404, or 501 if it is Python's own, and is up all the same. */
function isUp({ status }: Answer): boolean {
  return status !== null && (status < 500 || status === 501);
}

/** Not fetch: this goes through no proxy, follows no redirect, and no path can change its host. */
function send(url: string, { method, path, body }: Call, timeoutMs: number): Promise<Answer> {
  const sent = textOf(body);
  const type = /^\s*[[{"]/.test(sent) ? "application/json" : "text/plain; charset=utf-8";
  const headers = sent ? { "content-type": type, "content-length": Buffer.byteLength(sent) } : {};
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(timeoutMs);
    const fail = ({ message }: Error): void =>
      resolve({ status: null, text: signal.aborted ? `it took over ${timeoutMs / 1000} s` : message });
    const asking = request(url, { method, path, headers, signal, agent: false }, (response) => {
      let text = "";
      const done = (): void => {
        resolve({ status: response.statusCode ?? null, text });
        asking.destroy();
      };
      response.setEncoding("utf8").on("error", fail).on("end", done);
      response.on("data", (chunk: string) => {
        text += chunk;
        if (text.length > maxAnswerLength) done();
      });
    });
    asking.on("error", fail).end(sent);
  });
}

function textOf(body: unknown): string {
  if (body === undefined || body === null) return "";
  return typeof body === "string" ? body : JSON.stringify(body);
}
