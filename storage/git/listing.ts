import { readdir, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isWithin } from "../../config/is-within.ts";
import { gitList } from "../../lib/git.ts";
import { DATASETS } from "../../src/code/never-committed.ts";
import { look } from "./files.ts";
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
  /** What should be there but cannot be had. */
  missing: { path: string; reason: string }[];
}

interface Rules {
  cacheDir: string;
  /** Paths that count even if ignored, beside the datasets. */
  always?: string[];
  /** Absolute paths that are not entered. */
  exclude?: string[];
}

/** Lists a folder as it stands, less ignored files. A repository inside it is entered, under its own ignore rules. */
export async function listFolder(root: string, { cacheDir, always = [], exclude = [] }: Rules): Promise<Listing> {
  const files = new Map<string, SourceFile>();
  const missing: Listing["missing"] = [];
  const realFolders = new Map<string, boolean>();

  async function enter(prefix: string): Promise<void> {
    const dir = join(root, prefix);
    const gitDir = (await repositoryOf(dir))?.gitDir ?? null;
    const inside = prefix === "" || (await look(join(dir, ".git")));
    const env = gitDir && inside ? {} : { GIT_DIR: await bareRepository(cacheDir, "empty"), GIT_WORK_TREE: dir };

    for (const [name, untracked] of await namesIn(dir, forcedUnder(prefix, [DATASETS, ...always]), env)) {
      const path = prefix + name;
      const full = join(root, path);
      if (exclude.some((excluded) => isWithin(full, excluded)) || !(await isReal(dirname(full)))) continue;

      const found = await look(full);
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

  await enter("");
  return { files: [...files.values()], missing };
}

/** Each name, and whether it is untracked. Git names a nested repository but does not enter it. */
async function namesIn(
  dir: string,
  forced: string[],
  env: Record<string, string | undefined>,
): Promise<Map<string, boolean>> {
  const [ignoredToo, tagged] = await Promise.all([
    forced.length > 0 ? gitList(dir, ["ls-files", "-z", "--others", "--", ...forced], { env }) : [],
    gitList(dir, ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"], { env }),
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
