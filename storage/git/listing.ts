import { readdir, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isWithin } from "../../lib/files/is-within.ts";
import { gitList } from "../../lib/git.ts";
import { DATASETS, EVALUATOR_FOLDER, EVALUATOR_LEFTOVERS } from "../../src/model/conventions.ts";
import { statOrNull } from "./files.ts";
import { repositoryOf } from "./locate.ts";
import { bareRepository } from "./remote.ts";

export interface SourceFile {
  path: string;
  size: number;
  link: boolean;
  /** Whether its repository has yet to track it. */
  untracked: boolean;
  /** The repository whose LFS store may hold its content. */
  gitDir: string | null;
}

export interface Listing {
  files: SourceFile[];
  /** Files that should be there but are not available. */
  missing: { path: string; reason: string }[];
  /** Whether the evaluator's folder was included although ignore rules cover all of it. */
  tookIgnoredEvaluator?: boolean;
}

interface Rules {
  cacheDir: string;
  /** Paths that count even if ignored, beside the datasets and the brief. */
  always?: string[];
  /** Absolute paths that are not entered. */
  exclude?: string[];
}

/** Lists a folder's current files, except ignored ones. A nested repository is listed under its own ignore rules. */
export async function listFolder(root: string, { cacheDir, always = [], exclude = [] }: Rules): Promise<Listing> {
  const files = new Map<string, SourceFile>();
  const missing: Listing["missing"] = [];
  const realFolders = new Map<string, boolean>();

  async function enter(prefix: string, ignored: string[] = []): Promise<void> {
    const dir = join(root, prefix);
    const gitDir = (await repositoryOf(dir))?.gitDir ?? null;
    const inside = prefix === "" || (await statOrNull(join(dir, ".git")));
    const env = gitDir && inside ? {} : { GIT_DIR: await bareRepository(cacheDir, "empty"), GIT_WORK_TREE: dir };

    const forced = forcedUnder(prefix, [DATASETS, "kapso.yaml", ...always]);
    for (const [name, untracked] of await namesIn(dir, { forced, ignored }, env)) {
      const path = prefix + name;
      const full = join(root, path);
      if (exclude.some((excluded) => isWithin(full, excluded)) || !(await isReal(dirname(full)))) continue;

      const found = await statOrNull(full);
      if (found?.isFile() || found?.isSymbolicLink()) {
        files.set(path, { path, size: found.size, link: found.isSymbolicLink(), untracked, gitDir });
      } else if (found?.isDirectory()) {
        if ((await readdir(full)).length > 0) await enter(`${path}/`);
        else missing.push({ path, reason: "the submodule is not checked out (git submodule update --init)" });
      } else if (name.includes("\uFFFD")) {
        missing.push({ path, reason: "the name is not UTF-8" });
      }
    }
  }

  /** The index may still name files under a folder that has since become a link. */
  async function isReal(folder: string): Promise<boolean> {
    const real = realFolders.get(folder) ?? (await realpath(folder).catch(() => folder)) === folder;
    realFolders.set(folder, real);
    return real;
  }

  const hasEvaluator = (): boolean =>
    [...files.keys()].some((path) => isWithin(path, EVALUATOR_FOLDER) && !always.some((each) => isWithin(path, each)));

  await enter("");
  // Rules that ignore only part of the evaluator are respected. Ignoring all of it is taken for an oversight.
  const isOverlooked = !hasEvaluator() && (await statOrNull(join(root, EVALUATOR_FOLDER)))?.isDirectory() === true;
  if (isOverlooked) await enter(`${EVALUATOR_FOLDER}/`, EVALUATOR_LEFTOVERS);
  return { files: [...files.values()], missing, tookIgnoredEvaluator: isOverlooked && hasEvaluator() };
}

/** Each name, and whether it is untracked. Git names a nested repository but does not enter it. */
async function namesIn(
  dir: string,
  { forced, ignored }: { forced: string[]; ignored: string[] },
  env: Record<string, string | undefined>,
): Promise<Map<string, boolean>> {
  const rules = ["--exclude-standard", ...ignored.map((pattern) => `--exclude=${pattern}`)];
  const [ignoredToo, tagged] = await Promise.all([
    forced.length > 0 ? gitList(dir, ["ls-files", "-z", "--others", "--", ...forced], { env }) : [],
    gitList(dir, ["ls-files", "-z", "-t", "--cached", "--others", ...rules], { env }),
  ]);
  const names = new Map(ignoredToo.map((name) => [name.replace(/\/$/, ""), false]));
  for (const line of tagged) names.set(line.slice(2).replace(/\/$/, ""), line.startsWith("?"));
  return names;
}

function forcedUnder(prefix: string, paths: string[]): string[] {
  return paths.flatMap((path) => {
    if (prefix.startsWith(`${path}/`)) return ["."];
    return path.startsWith(prefix) ? [path.slice(prefix.length)] : [];
  });
}
