import { join } from "node:path";
import { InputError, quote } from "../../../lib/errors/input-error.ts";
import { gitLine } from "../../../lib/git.ts";
import type { Release } from "./release.ts";

/** Writes a commit's files into the release, and returns its full id. The repository is only read. */
export async function checkOut(repository: string, commit: string, release: Release): Promise<string> {
  const id = await gitLine(repository, ["rev-parse", "--verify", "--end-of-options", `${commit}^{commit}`]).catch(
    refuse(`${repository} has no commit ${quote(commit)}.`),
  );
  // With no settings of the operator's, the commit's .gitattributes can name no filter to run.
  const env = { GIT_WORK_TREE: release.code, GIT_INDEX_FILE: join(release.folder, "index") };
  await gitLine(repository, ["read-tree", "--reset", "-u", id], { env }).catch(
    refuse("git could not check the commit out:"),
  );
  return id;
}

function refuse(failure: string): (cause: Error) => never {
  return ({ message }) => {
    throw new InputError(`${failure} ${message}`);
  };
}
