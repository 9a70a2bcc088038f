import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { join, posix } from "node:path";
import { DATASETS, neverCommitted } from "../../src/code/never-committed.ts";
import { readable, splitList } from "./git.ts";
import type { Stage } from "./stage.ts";
import type { LeftOut } from "./workspace.ts";

/** Kept even where ignore rules cover them. */
const ALWAYS_KEPT = ["PLAN.md", "changes.log", DATASETS];
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const MAX_NESTED_REPOSITORIES = 16;

export interface Added {
  tree: string;
  leftOut: LeftOut[];
}

/** Brings the stage's index up to the clone's files. A tracked file that is left out keeps its last version. */
export async function addFiles(stage: Stage): Promise<Added> {
  const look = lookerIn(stage.clone);
  const [gone, present, leftOut]: [string[], string[], LeftOut[]] = [[], [], []];
  for (const name of await candidates(stage)) {
    if (name.endsWith("/")) {
      leftOut.push({ path: readable(name), reason: `repositories nest over ${MAX_NESTED_REPOSITORIES} deep there` });
      continue;
    }
    const found = await look(name);
    if (found?.isFile() || found?.isSymbolicLink()) {
      const refusal = refusalOf(readable(name), found);
      if (refusal) leftOut.push(refusal);
      else present.push(name);
    } else gone.push(name);
  }

  if (gone.length > 0) await stage.git(["update-index", "--force-remove", "-z", "--stdin"], gone);
  await stage.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], present);
  return { tree: await stage.git(["write-tree"]), leftOut };
}

/** What is tracked, what the agent added by force, what no rule ignores, and what is always kept. */
async function candidates(stage: Stage): Promise<Set<string>> {
  const agentsRules = `core.excludesFile=${join(stage.clone, ".git/info/exclude")}`;
  const agents = splitList(await stage.askClone(["ls-files", "-z"])).filter(isPlainName);
  for (let depth = 0; ; depth++) {
    const lists = await Promise.all([
      stage.git(["-c", agentsRules, "ls-files", "-z", "--cached", "--others", "--exclude-standard"]),
      stage.git(["ls-files", "-z", "--others", "--", ...ALWAYS_KEPT]),
    ]);
    const names = new Set(lists.flatMap(splitList));
    const nested = [...names].filter((name) => name.endsWith("/"));
    if (nested.length === 0 || depth === MAX_NESTED_REPOSITORIES) return new Set([...names, ...agents]);
    // Git enters a nested repository only if it tracks something there. These entries name no file, so they go again.
    const decoys = nested.map((dir) => `100644 ${EMPTY_BLOB}\t${dir}.kapso-entering`);
    await stage.git(["update-index", "--replace", "-z", "--index-info"], decoys);
  }
}

function isPlainName(name: string): boolean {
  return !/(^|\/)(\.{0,2}|\.git)(\/|$)/i.test(name);
}

function refusalOf(path: string, found: Stats): LeftOut | null {
  if (!isPlainName(path)) return { path, reason: "git cannot hold that name" };
  return neverCommitted(path, found.size) ?? (found.mode & 0o400 ? null : { path, reason: "it may not be read" });
}

/** Looks at a file without passing through a link: an index may name files under a folder that has become one. */
function lookerIn(root: string): (name: string) => Promise<Stats | null> {
  const folders = new Map([[".", true]]);
  return async function look(name): Promise<Stats | null> {
    const parent = posix.dirname(name);
    if (!folders.has(parent)) folders.set(parent, (await look(parent))?.isDirectory() ?? false);
    if (!folders.get(parent)) return null;
    return lstat(Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, "latin1")])).catch(() => null);
  };
}
