import { rm, utimes, writeFile } from "node:fs/promises";
import { outlastLocks } from "../../lib/git-locks.ts";

/** Runs a job while no other process does. It is a lock of git's kind: kept fresh while held, and cleared once stale. */
export async function withLock<T>(lock: string, job: () => Promise<T>): Promise<T> {
  await outlastLocks(".", () =>
    writeFile(lock, "", { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "EEXIST" ? new Error(`Unable to create '${lock}': File exists`) : error;
    }),
  );
  const pulse = setInterval(() => utimes(lock, new Date(), new Date()).catch(() => {}), 1000);
  try {
    return await job();
  } finally {
    clearInterval(pulse);
    await rm(lock, { force: true });
  }
}
