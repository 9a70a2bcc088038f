import { spawnSync } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import { errorCode } from "../../config/files/unreadable.ts";
import { InputError } from "../../config/input-error.ts";

/** Node has no name for macOS's flag that locks a file as it opens. */
const O_EXLOCK = 0x20;

/**
 * Locks a file, or returns null when another process holds it. The lock belongs to the descriptor: the kernel
 * releases it when the last process that has it closes it or dies, so it cannot go stale.
 */
export function tryLock(path: string): number | null {
  const flags = constants.O_RDWR | constants.O_CREAT;
  if (process.platform === "darwin") {
    try {
      return openSync(path, flags | constants.O_NONBLOCK | O_EXLOCK, 0o600);
    } catch (error) {
      if (errorCode(error) === "EAGAIN") return null;
      throw error;
    }
  }

  const descriptor = openSync(path, flags, 0o600);
  const { status, error } = spawnSync("flock", ["-n", "3"], {
    stdio: ["ignore", "ignore", "ignore", descriptor],
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` },
  });
  if (status === 0) return descriptor;
  closeSync(descriptor);
  if (error) throw new InputError("Kapso needs the `flock` program. Install your system's util-linux package.");
  return null;
}
