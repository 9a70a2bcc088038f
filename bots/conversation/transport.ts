// Network code that the chat adapters share.
import { ChatError } from "./chat.ts";

/** A connection to a chat service, which reconnects whenever it drops. */
export interface Connection {
  /** Resolves at the first connection, or when stopped. A bad token rejects it; an outage is waited out. */
  started: Promise<void>;
  problem(): string | null;
  stop(): Promise<void>;
}

/** For the person whose command, press or form the listener threw at. */
export const listenerFailed =
  "Something went wrong in Kapso, and this may not have been done. The hub's log has the cause.";

/** A fault of the network, after which a call may or may not have taken effect. */
export function noClearAnswer(service: string, error: unknown): ChatError {
  return new ChatError("uncertain", `${service} gave no clear answer (${rootCause(error).slice(0, 200)})`);
}

/** Follows no redirect. The deadline is for the response to begin: a large file may take as long as it needs. */
export async function fetchFile(url: URL, deadlineMs: number, headers: Record<string, string> = {}): Promise<Response> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), deadlineMs);
  return fetch(url, { headers, redirect: "manual", signal: deadline.signal }).finally(() => clearTimeout(timer));
}

export async function* chunksOf(service: string, { body }: Response): AsyncIterable<Uint8Array> {
  try {
    yield* body ?? [];
  } catch (error) {
    throw noClearAnswer(service, error);
  }
}

function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return "the connection closed";
  return error.cause instanceof Error ? rootCause(error.cause) : error.message || error.name;
}
