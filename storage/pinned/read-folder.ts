import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../lib/errors/input-error.ts";
import { unreadable } from "../../lib/files/unreadable.ts";
import { neverCommitted } from "../../src/model/conventions.ts";

export interface FolderFile {
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

const limits = { entries: 20_000, megabytes: 20, depth: 16 };
const leftOut = /^(\.|node_modules$|__pycache__$)/;

/**
 * The wanted files under `dir`, sorted, without hidden files, packages and env files. Errors call the folder `place`.
 */
export async function readFolder(dir: string, place: string, wanted: (path: string) => boolean): Promise<FolderFile[]> {
  const files: FolderFile[] = [];
  let entries = 0;
  let size = 0;
  const tooLarge = (limit: string): InputError =>
    new InputError(`${place}: it is over the limit of ${limit}. Check that it is the right folder.`);

  async function enter(prefix: string, depth: number): Promise<void> {
    if (depth > limits.depth) throw tooLarge(`${limits.depth} folders in depth`);
    for (const entry of await readdir(join(dir, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (++entries > limits.entries) throw tooLarge(`${limits.entries} files`);
      if (leftOut.test(entry.name)) continue;
      if (entry.isDirectory()) await enter(`${path}/`, depth + 1);
      else if (wanted(path) && !neverCommitted(path, 0)) await take(path, entry.isFile());
    }
  }

  async function take(path: string, isFile: boolean): Promise<void> {
    // A link could bring any file of the hub's to an agent.
    if (!isFile) throw new InputError(`${place}/${path}: it is a link or a device. Put the file itself there.`);
    const found = await stat(join(dir, path));
    size += found.size;
    if (size > limits.megabytes * 1024 * 1024) throw tooLarge(`${limits.megabytes} MB`);
    files.push({ path, bytes: await readFile(join(dir, path)), executable: (found.mode & 0o100) !== 0 });
  }

  await enter("", 0).catch((error: NodeJS.ErrnoException) => {
    throw unreadable(error.path ?? dir, error);
  });
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}
