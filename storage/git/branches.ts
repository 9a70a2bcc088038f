import { git, gitEach, gitLine } from "../../lib/git.ts";
import { inTurn } from "./locks.ts";
import { bringFilesTo } from "./work-tree.ts";

/** Points each branch at its commit. If the checked-out branch moves, the folder's files follow it. */
export function moveBranches(folder: string, branches: Record<string, string>): Promise<void> {
  return inTurn(folder, async () => {
    const listed = await git(folder, ["for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", "refs/heads"]);
    const now = new Map(
      listed.split("\n").map((line) => [line.slice(42), { head: line[0] === "*", at: line.slice(1, 41) }]),
    );
    const moves = Object.entries(branches)
      .map(([branch, commit]) => ({ ref: `refs/heads/${branch}`, commit }))
      .filter(({ ref, commit }) => now.get(ref)?.at !== commit);

    const updates = moves.map(({ ref, commit }) => `update ${ref}\0${commit}\0`);
    const move = (): Promise<void> => gitEach(folder, ["update-ref", "-z", "--stdin"], updates);
    const checkedOut = moves.find(({ ref }) => now.get(ref)?.head);
    if (checkedOut) await bringFilesTo(folder, await commitAt(folder, checkedOut.commit), move);
    else await move();
  });
}

/** Checks a branch out in the folder. Returns the paths that differ from it because a person's version was kept. */
export function checkOut(folder: string, branch: string): Promise<string[]> {
  const ref = `refs/heads/${branch}`;
  return inTurn(folder, async () =>
    bringFilesTo(folder, await commitAt(folder, ref), () => git(folder, ["symbolic-ref", "HEAD", ref])),
  );
}

/** The change between two commits, as a patch. Files over 8 MB are only named, as binary ones are. */
export function diff(folder: string, from: string, to: string): Promise<string> {
  const options = ["--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--end-of-options"];
  return git(folder, ["-c", "core.bigFileThreshold=8m", "diff-tree", ...options, from, to, "--"]);
}

function commitAt(folder: string, name: string): Promise<string> {
  return gitLine(folder, ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`]).catch((cause) => {
    throw new Error(`${folder} has no commit at ${name}.`, { cause });
  });
}
