import { PassThrough, type Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";

interface Relay {
  stream: Readable;
  /** Takes in what is left in the pipe, whether or not anyone reads yet, and ends the stream. */
  finish(): Promise<void>;
}

/** How long a process that escaped the sweep may hold the pipe open. */
const DRAIN_MS = 1000;

/** Node discards a child's output when nobody reads it in time. This keeps it for a late reader. */
export function relay(pipe: Readable): Relay {
  const stream = new PassThrough();
  let draining = false;
  pipe.on("data", (chunk: Buffer) => {
    if (stream.writable && !stream.write(chunk) && !draining) pipe.pause();
  });
  stream.on("drain", () => pipe.resume()).on("close", () => pipe.resume());

  const finish = async (): Promise<void> => {
    draining = true;
    // After a timeout, one more turn of the loop reads what a busy worker had not got to.
    await finished(pipe.resume(), { writable: false, signal: AbortSignal.timeout(DRAIN_MS) }).catch(() =>
      setImmediate(),
    );
    pipe.destroy();
    stream.end();
  };
  return { stream, finish };
}
