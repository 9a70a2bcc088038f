import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Makes a path absolute. No shell has seen it, so `~` is expanded here. */
export function hostPath(written: string, folder: string, home: string = homedir()): string {
  return resolve(folder, /^~(\/|$)/.test(written) ? join(home, written.slice(1)) : written);
}
