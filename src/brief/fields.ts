import { posix } from "node:path";
import { readWith, text } from "../../config/files/fields.ts";
import { InputError, quote } from "../../config/input-error.ts";

// The limits of a brief, which hold whether it comes from the file, the flags or the library.

export const maxIterations = 100_000;
export const maxLanes = 8;
export const maxRepeats = 30;

export const objective = text(10_000);
export const shellCommand = text(4000);
export const rule = text(2000);
export const repositoryPath = readWith(readRepositoryPath, text(1000));

/** Spells a path as git does, and refuses one that leaves the repository. */
function readRepositoryPath(written: string): string {
  const path = posix.normalize(written.replaceAll("\\", "/")).replace(/\/\*{0,2}$/, "");
  if (/^(\/|~\/|[a-z]:\/|\.\.(\/|$)|\.git(\/|$)|$)/i.test(path)) {
    throw new InputError(
      `${quote(written)} is not among the repository's files. Give a path from its root, like data/test.`,
    );
  }
  if (path === ".") throw new InputError(`${quote(written)} is the whole repository. Name a file or a folder in it.`);
  if (path.includes("*")) throw new InputError(`${quote(written)} is a pattern. Name each file, or their folder.`);
  return path;
}
