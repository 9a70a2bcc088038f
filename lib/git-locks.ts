import { rm, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";

/** Git holds a lock for moments. One that nobody has written to for this long was left by a killed git. */
const STALE_AFTER_MS = 5000;
const maxAttempts = 100;

/** Runs a git command again when a lock stopped it, once the lock is released or has proved stale. */
export async function outlastLocks<T>(cwd: string, command: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await command();
    } catch (error) {
      const lock = /Unable to create '(.+\.lock)': File exists/.exec(String(error))?.[1];
      if (!lock || attempt === maxAttempts) throw error;
      await clear(resolve(cwd, lock));
    }
  }
}

async function clear(lock: string): Promise<void> {
  for (;;) {
    const held = await stat(lock).catch(() => null);
    if (!held) return;
    if (Math.abs(Date.now() - held.mtimeMs) > STALE_AFTER_MS) return rm(lock, { force: true });
    await setTimeout(50);
  }
}
