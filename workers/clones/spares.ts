import { constants, cp, readdir, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { fetchCode, layCode } from "./check-out.ts";
import type { RunFolder } from "./run-folder.ts";

/**
 * Checkouts made ahead, in which nothing has run. Each holds one seed commit and no more, so it suits any run of any
 * campaign with that seed, and has nothing in it that such a run may not see.
 */
export interface Spares {
  /** A folder for a new run, with what there is of its seed: a whole checkout, the objects alone, or nothing. */
  folderFor(name: string, seed: string): Promise<RunFolder>;
  /** Makes spares, if the checkout in `like` was large enough to be worth it. It never rejects. */
  stock(seed: string, hub: string, like: RunFolder): Promise<void>;
  clear(): Promise<void>;
}

/** Null when it could not be made. */
type Making = Promise<RunFolder | null>;

interface Shelf {
  /** Holds only a vault. Copying that is far quicker than fetching it again. */
  objects: Making;
  checkouts: Making[];
  /** The objects are not discarded until every run that began to borrow has finished. */
  lent?: Promise<void>;
  expiry?: NodeJS.Timeout;
}

const MOST_SEEDS = 2;
const KEPT_MS = 24 * 3600_000;
/** One for a session's evaluation, and one for the session after it. */
const PER_SEED = 2;
/** The index of about 500 files. Fewer are checked out in no time. */
const SMALLEST_INDEX_BYTES = 40_000;
const LARGEST_PACKS_BYTES = 500 * 1024 * 1024;

export function openSpares(makeFolder: (name: string) => Promise<RunFolder>): Spares {
  /** By seed, the last one used last. */
  const shelves = new Map<string, Shelf>();

  async function make(name: string, fill: (folder: RunFolder) => Promise<unknown>): Making {
    const folder = await makeFolder(name).catch(() => null);
    try {
      if (folder) await fill(folder);
      return folder;
    } catch {
      await folder?.leave().catch(() => {});
      return null;
    }
  }

  async function borrow({ objects, checkouts }: Shelf, name: string): Promise<RunFolder> {
    const spare = await checkouts.shift();
    if (spare) return spare.renamed(name).catch(() => spare.leave().then(() => makeFolder(name)));
    return (await make(name, async (folder) => copyVault(await objects, folder))) ?? makeFolder(name);
  }

  async function discard(seeds: string[]): Promise<void> {
    const taken = seeds.flatMap((seed) => shelves.get(seed) ?? []);
    for (const seed of seeds) shelves.delete(seed);
    for (const { expiry } of taken) clearTimeout(expiry);
    await Promise.all(taken.map(({ lent }) => lent));
    const folders = await Promise.all(taken.flatMap(({ objects, checkouts }) => [objects, ...checkouts]));
    await Promise.allSettled(folders.map((folder) => folder?.leave()));
  }

  return {
    folderFor(name, seed) {
      const shelf = shelves.get(seed);
      if (!shelf) return makeFolder(name);
      const borrowing = borrow(shelf, name);
      shelf.lent = Promise.allSettled([shelf.lent, borrowing]).then(() => {});
      return borrowing;
    },

    async stock(seed, hub, like) {
      if (!(await isWorthASpare(like).catch(() => false))) return;
      const shelf = shelves.get(seed) ?? { objects: make("spare", (it) => fetchCode(it, hub, seed)), checkouts: [] };
      shelves.delete(seed);
      shelves.set(seed, shelf);
      clearTimeout(shelf.expiry);
      shelf.expiry = setTimeout(() => discard([seed]), KEPT_MS).unref();
      const { objects, checkouts } = shelf;
      while (checkouts.length < PER_SEED) {
        // One at a time, to leave the machine to the runs.
        const before = checkouts.at(-1) ?? objects;
        checkouts.push(before.then(() => make("spare", async (folder) => fillSpare(folder, await objects, hub, seed))));
      }
      await Promise.all([...checkouts, discard([...shelves.keys()].slice(0, -MOST_SEEDS))]);
    },

    clear: () => discard([...shelves.keys()]),
  };
}

async function fillSpare(folder: RunFolder, objects: RunFolder | null, hub: string, seed: string): Promise<void> {
  await copyVault(objects, folder);
  await layCode(folder, hub, seed);
  // Git reads again every file that is as new as the index. Nothing can change these, so it need not.
  const later = new Date(Date.now() + 2000);
  await utimes(join(folder.vault, "index"), later, later);
}

async function copyVault(from: RunFolder | null, to: RunFolder): Promise<void> {
  if (from) await cp(from.vault, to.vault, { recursive: true, mode: constants.COPYFILE_FICLONE });
}

async function isWorthASpare({ vault }: RunFolder): Promise<boolean> {
  if ((await stat(join(vault, "index"))).size < SMALLEST_INDEX_BYTES) return false;
  const folder = join(vault, "objects/pack");
  const packs = await Promise.all((await readdir(folder)).map((name) => stat(join(folder, name))));
  return packs.reduce((sum, { size }) => sum + size, 0) <= LARGEST_PACKS_BYTES;
}
