import { git, gitList } from "../../lib/git.ts";

export interface Entry {
  mode: string;
  id: string;
  size: number;
  name: string;
}

/** Every file of a tree. `what` is the tree, and may go on with `--` and paths. */
export async function treeEntries(cwd: string, what: string[]): Promise<Entry[]> {
  return (await gitList(cwd, ["ls-tree", "-r", "-z", "--long", ...what])).map((line) => {
    const tab = line.indexOf("\t");
    const [mode = "", , id = "", size] = line.slice(0, tab).split(/ +/);
    return { mode, id, size: Number(size), name: line.slice(tab + 1) };
  });
}

export interface Change {
  path: string;
  before: string;
  after: string;
  /** The mode afterwards, which is all zeros for a file that was deleted. */
  mode: string;
}

export async function treeChanges(cwd: string, from: string, to: string): Promise<Change[]> {
  const raw = await git(cwd, ["diff-tree", "-r", "-z", from, to, "--"]);
  return [...raw.matchAll(/:\d+ (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(
    ([, mode = "", before = "", after = "", path = ""]) => ({ path, before, after, mode }),
  );
}
