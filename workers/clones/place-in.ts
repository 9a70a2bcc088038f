import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../lib/files/is-within.ts";

/** Where a file of a clone is. Null when its folder is missing or is a link out, since the worker is not in the sandbox. */
export async function placeIn(clone: string, path: string): Promise<string | null> {
  const folder = await realpath(dirname(join(clone, path))).catch(() => null);
  return folder && isWithin(folder, await realpath(clone)) ? join(folder, basename(path)) : null;
}
