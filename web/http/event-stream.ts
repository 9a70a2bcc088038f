import type { ServerResponse } from "node:http";
import { safeHeaders } from "./security.ts";

export interface EventStream {
  send(event: string, data: object, id?: string): void;
  /** Sends a comment line, which keeps a proxy from closing a quiet stream. */
  beat(): void;
  /** Aborts when the client disconnects or is dropped. */
  gone: AbortSignal;
}

/** A client this far behind is dropped. It loses nothing, since it reconnects with the last id that it saw. */
const maxUnread = 1024 * 1024;

export function eventStream(response: ServerResponse): EventStream {
  const closed = new AbortController();
  if (response.destroyed) closed.abort();
  response.once("close", () => closed.abort());
  response.writeHead(200, { ...safeHeaders, "content-type": "text/event-stream", "x-accel-buffering": "no" });

  function write(text: string): void {
    if (response.writableLength > maxUnread) response.destroy();
    else if (!response.writableEnded) response.write(text);
  }

  write("retry: 1000\n\n");
  return {
    send: (event, data, id) => write(`${id ? `id: ${id}\n` : ""}event: ${event}\ndata: ${JSON.stringify(data)}\n\n`),
    beat: () => write(":\n\n"),
    gone: closed.signal,
  };
}
