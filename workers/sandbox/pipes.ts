import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { runProgramSync } from "../../lib/processes.ts";
import { attempt } from "./paths.ts";
import { TOOLS_ENV } from "./system.ts";

interface Pipe {
  reader: Readable;
  /** A descriptor to hand to the program, and then to close. */
  writer: number;
}

/** Node cannot make a pipe, and stands still while `mkfifo` does, so they are made a batch at a time. */
const BATCH = 32;
const unused: { reader: number; writer: number }[] = [];

/**
 * Real pipes for a program's two outputs. Node's own are sockets, which Linux cannot open by name, so
 * `echo > /dev/stderr` and `tee /dev/stdout` would fail. Undefined where Node's will have to do.
 */
export function outputPipes(): { stdout: Pipe; stderr: Pipe } | undefined {
  if (unused.length === 0 && process.platform === "linux") makeBatch();
  const [stdout, stderr] = unused
    .splice(0, 2)
    .map(({ reader, writer }): Pipe => ({ reader: new Socket({ fd: reader, writable: false }), writer }));
  return stdout && stderr && { stdout, stderr };
}

export function closeWriters(pipes: Record<string, Pipe> = {}): void {
  for (const { writer } of Object.values(pipes)) closeSync(writer);
}

function makeBatch(): void {
  const folder = attempt(() => mkdtempSync(join(tmpdir(), "kapso-pipes-")));
  if (!folder) return;
  try {
    const paths = Array.from({ length: BATCH }, (_, index) => join(folder, String(index)));
    if (runProgramSync("mkfifo", paths, { ...TOOLS_ENV, reject: false }).failed) return;
    const opened = paths.map((path) => ({
      // The reading end first, or opening the other would wait for it.
      reader: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      writer: openSync(path, constants.O_WRONLY),
    }));
    unused.push(...opened);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
