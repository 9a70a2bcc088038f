import { readdir, rename, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { layCode } from "./check-out.ts";
import type { RunFolder } from "./run-folder.ts";

/**
 * Checkouts made ahead, in which nothing has run. Each holds one seed commit and no more, so it suits any run of any
 * campaign with that seed, and has nothing in it that such a run may not see.
 */
export interface Spares {
  /** Moves a spare into a new run's folder, if there is one. */
  lend(seed: string, to: RunFolder): Promise<void>;
  /** Makes spares, if the checkout in `like` was large enough to be worth it. It never rejects. */
  stock(seed: string, hub: string, like: RunFolder): Promise<void>;
  clear(): Promise<void>;
}

interface Spare {
  seed: string;
  /** Null when it could not be made. */
  folder: Promise<RunFolder | null>;
}

/** One for a session's evaluation, and one for the session after it. */
const PER_SEED = 2;
const IN_ALL = 4;
/** The index of about 500 files. Fewer are checked out in no time. */
const SMALLEST_INDEX_BYTES = 40_000;
const LARGEST_PACKS_BYTES = 500 * 1024 * 1024;

export function openSpares(makeFolder: () => Promise<RunFolder>): Spares {
  /** Oldest first. */
  const spares: Spare[] = [];

  async function make(seed: string, hub: string): Promise<RunFolder | null> {
    const folder = await makeFolder();
    try {
      await layCode(folder, hub, seed);
      // Git reads again every file that is as new as the index. Nothing can change these, so it need not.
      const later = new Date(Date.now() + 2000);
      await utimes(join(folder.vault, "index"), later, later);
      return folder;
    } catch {
      await folder.leave();
      return null;
    }
  }

  return {
    async lend(seed, to) {
      const index = spares.findIndex((spare) => spare.seed === seed);
      const folder = index < 0 ? null : await spares.splice(index, 1)[0]?.folder;
      if (!folder) return;
      try {
        await Promise.all([rename(folder.clone, to.clone), rename(folder.vault, to.vault)]);
      } finally {
        await folder.leave();
      }
    },

    async stock(seed, hub, like) {
      if (!(await isWorthASpare(like).catch(() => false))) return;
      const missing = PER_SEED - spares.filter((spare) => spare.seed === seed).length;
      const added = Array.from({ length: missing }, () => ({ seed, folder: make(seed, hub).catch(() => null) }));
      spares.push(...added);
      await Promise.all([discard(spares.splice(0, spares.length - IN_ALL)), ...added.map(({ folder }) => folder)]);
    },

    clear: () => discard(spares.splice(0)),
  };
}

async function discard(spares: Spare[]): Promise<void> {
  await Promise.allSettled(spares.map(async ({ folder }) => (await folder)?.leave()));
}

async function isWorthASpare({ vault }: RunFolder): Promise<boolean> {
  if ((await stat(join(vault, "index"))).size < SMALLEST_INDEX_BYTES) return false;
  const folder = join(vault, "objects/pack");
  const packs = await Promise.all((await readdir(folder)).map((name) => stat(join(folder, name))));
  return packs.reduce((sum, { size }) => sum + size, 0) <= LARGEST_PACKS_BYTES;
}
