import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { execaSync } from "execa";
import { attempt } from "./paths.ts";
import { TOOLS_ENV } from "./system.ts";

interface Pipe {
  reader: Readable;
  /** A descriptor to hand to the program, and then to close. */
  writer: number;
}

/**
 * Real pipes for a program's two outputs. Node's own are sockets, which Linux cannot open by name, so
 * `echo > /dev/stderr` and `tee /dev/stdout` would fail. Undefined where Node's will have to do.
 */
export function outputPipes(): { stdout: Pipe; stderr: Pipe } | undefined {
  const folder = process.platform === "linux" && attempt(() => mkdtempSync(join(tmpdir(), "kapso-pipes-")));
  if (!folder) return undefined;
  try {
    const { failed } = execaSync("mkfifo", ["out", "err"], { cwd: folder, ...TOOLS_ENV, reject: false });
    return failed ? undefined : { stdout: openPipe(join(folder, "out")), stderr: openPipe(join(folder, "err")) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function closeWriters(pipes: Record<string, Pipe> = {}): void {
  for (const { writer } of Object.values(pipes)) closeSync(writer);
}

function openPipe(path: string): Pipe {
  // The reading end first, or opening the other would wait for it.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  return { reader: new Socket({ fd, writable: false }), writer };
}
