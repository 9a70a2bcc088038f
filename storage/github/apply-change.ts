import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../lib/errors/input-error.ts";
import { isWithin } from "../../lib/files/is-within.ts";
import { git, gitBytes, gitEach, gitLine } from "../../lib/git.ts";
import { DATASETS, NOTES } from "../../src/model/conventions.ts";
import type { Pushed } from "../../src/ports/git-host.ts";
import { type Change, treeChanges, treeEntries } from "../git/trees.ts";

interface ChangeToApply {
  from: string;
  to: string;
  /** The source's commit that takes the change. */
  onto: string;
  prefix: string;
  hidden: string[];
}

type Why = Pushed["leftOut"][number]["why"];
type Env = Record<string, string>;

const submoduleMode = "160000";

/** Applies a campaign's change to its source's tree, which unlike the seed has submodules and LFS pointers. */
export async function applyChange(
  gitDir: string,
  toApply: ChangeToApply,
): Promise<{ tree: string } & Pick<Pushed, "leftOut">> {
  const { from, to, onto, prefix, hidden } = toApply;
  const env = { GIT_INDEX_FILE: join(gitDir, "carry.index") };
  await rm(env.GIT_INDEX_FILE, { force: true });
  await git(gitDir, ["read-tree", onto], { env });

  const entries = await treeEntries(gitDir, [onto]);
  const blobs = new Map(entries.map(({ name, id }) => [name, id]));
  const submodules = entries.filter(({ mode }) => mode === submoduleMode).map(({ name }) => name);
  const changes = (await treeChanges(gitDir, from, to)).filter(({ path }) => !NOTES.includes(path));
  const inLfs = await keptInLfs(
    gitDir,
    changes.map(({ path }) => prefix + path),
    env,
  );

  function whyNot({ path }: Change): Why | null {
    if (isWithin(path, DATASETS)) return "dataset";
    if (hidden.some((each) => overlap(each, path))) return "holdout";
    if (submodules.some((each) => overlap(each, prefix + path))) return "submodule";
    return inLfs.has(prefix + path) ? "lfs" : null;
  }

  const applied = changes.filter((change) => whyNot(change) === null);
  const isAsSeeded = ({ path, before }: Change): boolean => (blobs.get(prefix + path) ?? "0".repeat(40)) === before;
  const lines = applied.filter(isAsSeeded).map(({ mode, after, path }) => `${mode} ${after}\t${prefix}${path}`);
  await gitEach(gitDir, ["update-index", "-z", "--index-info"], lines, env);
  for (const { path } of applied.filter((change) => !isAsSeeded(change))) await patch(gitDir, path, toApply, env);

  const tree = await gitLine(gitDir, ["write-tree"], { env });
  const leftOut = changes.flatMap((change) => {
    const why = whyNot(change);
    return why ? [{ path: change.path, why }] : [];
  });
  if (tree !== (await gitLine(gitDir, ["rev-parse", `${onto}^{tree}`]))) return { tree, leftOut };
  const rest = leftOut
    .slice(0, 5)
    .map(({ path }) => path)
    .join(", ");
  throw new InputError(`The result changes nothing that a branch can carry${rest && `: only ${rest}`}. See \`diff\`.`);
}

/** For a file that the seed took with uncommitted changes. Only the campaign's own lines may be published. */
async function patch(gitDir: string, path: string, { from, to, prefix }: ChangeToApply, env: Env): Promise<void> {
  const file = join(gitDir, "carry.patch");
  await writeFile(file, await gitBytes(gitDir, ["diff-tree", "--patch", "--binary", from, to, "--", path]));
  await git(gitDir, ["apply", "--cached", ...(prefix ? [`--directory=${prefix}`] : []), file], { env }).catch(() => {
    throw new InputError(
      `The change to ${path} does not apply: the campaign began with a version of it that was never pushed. ` +
        "Nothing was pushed. Apply what `diff` gives to your own checkout.",
    );
  });
}

async function keptInLfs(gitDir: string, paths: string[], env: Env): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const input = `${paths.join("\0")}\0`;
  const output = await git(gitDir, ["check-attr", "--cached", "-z", "--stdin", "filter"], { env, input });
  const values = [...output.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)];
  return new Set(values.flatMap(([, path = "", value]) => (value === "lfs" ? [path] : [])));
}

/** A file that takes a folder's place removes all that is in it. */
function overlap(one: string, other: string): boolean {
  return isWithin(other, one) || isWithin(one, other);
}
