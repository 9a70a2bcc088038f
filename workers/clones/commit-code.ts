import { rm } from "node:fs/promises";
import { join } from "node:path";
import { mask } from "../../lib/secrets/mask.ts";
import type { Runner } from "../sandbox/sandbox.ts";
import { addFiles } from "./add-files.ts";
import { admit } from "./admit.ts";
import { git } from "./git.ts";
import { passHook } from "./hook.ts";
import { type RunFolder, removeTree } from "./run-folder.ts";
import { type Commits, openStage } from "./stage.ts";
import { together } from "./together.ts";
import type { SavedCode } from "./workspace.ts";

interface Committing {
  commits: Commits;
  message: string;
  secrets: string[];
  runHook: boolean;
}

/** Turns the clone's files into one commit on the base, in the vault. The agent's own commits are not kept. */
export async function commitCode(folder: RunFolder, runner: Runner, what: Committing): Promise<SavedCode> {
  const { commits, secrets, runHook } = what;
  const { base } = commits;
  const stage = await openStage(folder, runner, commits);
  const bundle = join(folder.path, "save.bundle");
  try {
    const [added, baseTree] = await together(addFiles(stage), git(folder.privateRepo, ["rev-parse", `${base}^{tree}`]));
    const { tree, leftOut } = runHook && added.tree !== baseTree ? await passHook(stage, runner, added) : added;
    if (tree === baseTree) return forPeople({ code: base, leftOut, leaked: [] }, secrets);

    await stage.bundle(bundle);
    const admitted = await admit(folder.privateRepo, { bundle, base, secrets, message: mask(what.message, secrets) });
    return forPeople({ ...admitted, leftOut: [...leftOut, ...admitted.leftOut] }, secrets);
  } finally {
    await Promise.all([removeTree(stage.gitDir), rm(bundle, { force: true })]);
  }
}

function forPeople({ code, leftOut, leaked }: SavedCode, secrets: string[]): SavedCode {
  const reasons = new Map(leftOut.map(({ path, reason }) => [mask(path, secrets), reason]));
  return {
    code,
    leftOut: [...reasons].map(([path, reason]) => ({ path, reason })),
    leaked: leaked.map((path) => mask(path, secrets)),
  };
}
