// The limits of a brief, which hold whether it comes from the file, the flags or the library.
import { posix } from "node:path";
import { InputError, quote } from "../../lib/errors/input-error.ts";
import { readWith, text } from "../../lib/files/fields.ts";
import { readNumber } from "../../lib/values/number.ts";
import { readLimit } from "../metrics/figure.ts";

export const maxIterations = 100_000;
export const maxLanes = 8;
export const maxRepeats = 30;
export const maxGuards = 20;
const maxStarsInName = 4;

export const objective = text(10_000);
export const shellCommand = text(4000);
export const rule = text(2000);
export const repositoryPath = readWith(readPlainPath, text(1000));
export const pathPattern = readWith(readPathPattern, text(1000));
/** Null is the root. */
export const workdir = readWith((written) => (/^\.\/?$/.test(written) ? null : readPlainPath(written)), text(1000));
export const metricPattern = readWith(checkPattern, text(1000));

/** A target is a plain number, or a time, a size or a rate. A percentage has two readings, so it is refused. */
export function readTarget(written: string): { target: number; targetUnit?: string } {
  if (!/\d\s*[a-df-zµμ]/i.test(written)) return { target: readNumber(written) };
  const { value, unit } = readLimit(written);
  return { target: value, ...(unit && { targetUnit: unit }) };
}

function readPlainPath(written: string): string {
  const path = readPathPattern(written);
  if (path.includes("*")) throw new InputError(`${quote(written)} is a pattern. Name one file or folder.`);
  return path;
}

/** Spells a path as git does, and refuses one that leaves the repository. */
function readPathPattern(written: string): string {
  const path = posix.normalize(written.replaceAll("\\", "/")).replace(/\/\*{0,2}$/, "");
  if (/^(\/|~\/|[a-z]:\/|\.\.(\/|$)|\.git(\/|$)|$)/i.test(path)) {
    throw new InputError(
      `${quote(written)} is not among the repository's files. Give a path from its root, like data/test.`,
    );
  }
  if (path === ".") throw new InputError(`${quote(written)} is the whole repository. Name a file or a folder in it.`);
  if (path.split("/").some((name) => name.split(/\*+/).length > maxStarsInName + 1)) {
    throw new InputError(`${quote(written)} has over ${maxStarsInName} stars in one name. Use a simpler pattern.`);
  }
  // Without its last part, `*/**` would match files in every folder, and not the folders alone.
  return path.includes("*") && /\/\*{0,2}$/.test(written) ? `${path}/**` : path;
}

function checkPattern(pattern: string): string {
  let groups: number;
  try {
    // An empty alternative matches at once, and so tells how many groups there are.
    groups = (new RegExp(`|${new RegExp(pattern).source}`).exec("")?.length ?? 1) - 1;
  } catch (error) {
    const cause = (error as Error).message.split(": ").at(-1);
    throw new InputError(`${quote(pattern)} is not a JavaScript regular expression (${cause}). Correct it.`);
  }
  if (groups > 0) return pattern;
  throw new InputError(`${quote(pattern)} has no group. Put brackets around the number, as in \`took (\\S+)\`.`);
}
