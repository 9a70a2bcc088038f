import { randomUUID } from "node:crypto";
import { constants } from "node:fs";
import { open, readFile, realpath, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { LoginSources } from "./driver.ts";
import { parseLogin, tokensIn } from "./login.ts";

const syncEveryMs = 1000;
const maxLoginBytes = 64 * 1024;

export interface SharedLogin {
  /** Every token that the login has held during the run. */
  secrets(): string[];
  /** Stops syncing, after copying back any last token refresh. */
  close(): Promise<void>;
}

/**
 * Gives a run a copy of the operator's login and keeps the two in sync, because a refresh invalidates the old token.
 * Both programs save by renaming a new file into place, so a link or a file mount would not work.
 */
export async function shareLogin(sources: LoginSources, file: string | null, configDir: string): Promise<SharedLogin> {
  if (!file) return { secrets: () => [], close: async () => {} };
  const original = await realpath(file);
  const copy = join(configDir, sources.file.name);
  const secrets = new Set<string>();
  let lastSynced: object | null = null;

  async function sync(): Promise<void> {
    const originalText = await readFile(original, "utf8");
    const operators = parseLogin(sources, originalText);
    const runs = parseLogin(sources, await readUntrusted(copy).catch(() => ""));
    for (const token of [operators, runs].flatMap(tokensIn)) secrets.add(token);

    if (!operators) return; // They logged out, and a run must not log them in again.
    if (!isDeepStrictEqual(operators, lastSynced)) {
      await replace(copy, operators);
      lastSynced = operators;
    } else if (runs && !isDeepStrictEqual(runs, lastSynced)) {
      await replace(original, { ...JSON.parse(originalText), ...runs });
      lastSynced = runs;
    }
  }

  let syncing = sync();
  await syncing;
  // A login file that is read-only, or gone for a moment, does not spoil a run that has its copy.
  const syncAgain = (): Promise<void> => (syncing = syncing.then(sync).catch(() => {}));
  const timer = setInterval(syncAgain, syncEveryMs);
  return {
    secrets: () => [...secrets],
    close() {
      clearInterval(timer);
      return syncAgain();
    },
  };
}

/** The agent can put a link, a pipe or a huge file in the copy's place. */
async function readUntrusted(path: string): Promise<string> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(maxLoginBytes));
    return buffer.toString("utf8", 0, bytesRead);
  } finally {
    await file.close();
  }
}

async function replace(path: string, login: object): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, JSON.stringify(login), { mode: 0o600, flag: "wx", flush: true });
  await rename(draft, path);
}
