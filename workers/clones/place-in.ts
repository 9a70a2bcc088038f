import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../lib/files/is-within.ts";

/** Resolves a path in a clone. Null when its folder is missing or links outside, since the worker is not sandboxed. */
export async function placeIn(clone: string, path: string): Promise<string | null> {
  const folder = await realpath(dirname(join(clone, path))).catch(() => null);
  return folder && isWithin(folder, await realpath(clone)) ? join(folder, basename(path)) : null;
}
