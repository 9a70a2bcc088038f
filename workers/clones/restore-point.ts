import type { BigIntStats } from "node:fs";
import { chmod, lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { ownPath, runProgram } from "../../lib/processes.ts";
import { removeTree } from "./run-folder.ts";

/**
 * Copies a folder, and returns a function that undoes later changes to it. Only changed files are copied back, so a
 * large install that is left alone costs one `lstat` per file.
 */
export async function restorePoint(folder: string, copy: string): Promise<() => Promise<void>> {
  const seen = new Map<string, BigIntStats>();
  const statOf = (path: string): Promise<BigIntStats | null> =>
    lstat(join(folder, path), { bigint: true }).catch(() => null);
  const namesIn = (root: string, path: string): Promise<string[]> => readdir(join(root, path)).catch(() => []);

  async function remember(path: string): Promise<void> {
    const found = await statOf(path);
    if (found) seen.set(path, found);
    if (found?.isDirectory())
      await Promise.all((await namesIn(folder, path)).map((name) => remember(join(path, name))));
  }

  async function restore(path: string): Promise<void> {
    const [before, now] = [seen.get(path), await statOf(path)];
    if (before?.isDirectory() && now?.isDirectory() && before.ino === now.ino) {
      if (before.mode !== now.mode) await chmod(join(folder, path), Number(before.mode));
      const names = new Set([...(await namesIn(folder, path)), ...(await namesIn(copy, path))]);
      await Promise.all([...names].map((name) => restore(join(path, name))));
    } else if (!before || !now || before.ctimeNs !== now.ctimeNs || before.ino !== now.ino) {
      changed.push(path);
    }
  }

  let changed: string[] = [];
  await copyAll(folder, copy);
  await remember(".");
  return async () => {
    changed = [];
    await restore(".");
    for (const path of changed) {
      await removeTree(join(folder, path));
      if (!seen.has(path)) continue;
      await copyAll(join(copy, path), join(folder, path));
      await remember(path);
    }
  };
}

/** Preserves links, modes and times, which build tools rely on. */
async function copyAll(from: string, to: string): Promise<void> {
  await runProgram("cp", ["-a", "--", from, to], { env: { PATH: ownPath() } });
}
