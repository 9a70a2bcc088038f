import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../lib/errors/input-error.ts";

/** The kernel's limit is 104 bytes on macOS and 108 on Linux. */
const maxPathBytes = 100;

/** The path of one of a home's sockets. Only the folder's owner can reach it. */
export function socketPath(home: string, name: "hub" | "redis"): string {
  const folder = runFolder(home);
  const inHome = join(folder, `${name}.sock`);
  if (Buffer.byteLength(inHome) <= maxPathBytes) return inHome;

  // Not TMPDIR: two commands with different settings of it must still find each other.
  const short = privateFolder(`/tmp/kapso-${process.getuid?.()}`);
  return join(short, `${createHash("sha256").update(folder).digest("hex").slice(0, 20)}-${name}.sock`);
}

/** Holds a home's locks and sockets. */
export function runFolder(home: string): string {
  return realpathSync(privateFolder(join(home, "run")));
}

function privateFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new InputError(`KAPSO_HOME: ${(error as Error).message}. Set it to a folder that you can write.`);
  }
  const found = lstatSync(path);
  if (found.isDirectory() && found.uid === process.getuid?.() && (found.mode & 0o077) === 0) return path;
  throw new InputError(`${path} must be a folder that only you can open. Run chmod 700 on it, or remove it.`);
}
