import { join } from "node:path";
import { neverCommitted } from "../../src/model/conventions.ts";
import { ABSENT, type Change, changesBetween, sizesOf } from "./changes.ts";
import { git, gitScript, joinList } from "./git.ts";
import { findLeaks } from "./leaks.ts";
import { copyIndex } from "./repository.ts";
import type { LeftOut, SavedCode } from "./workspace.ts";

interface Arrival {
  bundle: string;
  base: string;
  message: string;
  secrets: string[];
}

/**
 * Takes a bundle from the cell into the vault. The agent's hook ran where the bundle was made, so nothing in it is
 * trusted: the commit to push is built afresh on the base, from those changes that pass.
 */
export async function admit(privateRepo: string, { bundle, base, message, secrets }: Arrival): Promise<SavedCode> {
  const arrived = /^[0-9a-f]{40}\b/.exec(await git(privateRepo, ["bundle", "unbundle", bundle]))?.[0];
  if (!arrived) throw new Error("the bundle from the sandbox holds no commit");
  const changes = await changesBetween(privateRepo, base, arrived);
  const sizes = await sizesOf(
    privateRepo,
    changes.map(({ after }) => after.id),
  );

  const leftOut: LeftOut[] = [];
  const allowed = changes.filter(({ path, after }) => {
    if (after.mode === ABSENT) return true;
    const size = sizes.get(after.id);
    const refusal = size === undefined ? { path, reason: "it is not a file" } : neverCommitted(path, size);
    if (refusal) leftOut.push(refusal);
    return !refusal;
  });
  const leaks = new Set(await findLeaks(privateRepo, allowed, secrets));
  const passed = allowed.filter((change) => !leaks.has(change));

  const code = passed.length > 0 ? await commit(privateRepo, base, passed, message) : base;
  return { code, leftOut, leaked: [...leaks].map(({ path }) => path) };
}

/** The vault's own index is always that of the base. */
async function commit(privateRepo: string, base: string, changes: Change[], message: string): Promise<string> {
  const env = { GIT_INDEX_FILE: join(privateRepo, "admitted.index") };
  const entries = changes.map(({ raw, after }) => `${after.mode} ${after.id}\t${raw}`);
  await copyIndex(privateRepo, env.GIT_INDEX_FILE);
  const script = `
    git update-index --replace -z --index-info
    tree=$(git write-tree)
    git commit-tree -p "$1" -m "$2" "$tree"`;
  return gitScript(privateRepo, script, [base, message.replaceAll("\0", "")], { env, input: joinList(entries) });
}
