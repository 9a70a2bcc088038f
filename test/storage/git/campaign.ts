import { join } from "node:path";
import { commit, type Files, git, scratch, seeded, write } from "../../support/repos.ts";

/** A campaign's folder, and a clone that plays the worker. */
export async function campaign(files: Files) {
  const { folder, seed } = await seeded(write(scratch(), files));
  const clone = join(scratch(), "clone");
  git(folder, "clone", "--quiet", folder, clone);

  /** Commits the clone with these files and pushes it to a private ref. */
  function save(changes: Files = {}) {
    const id = commit(clone, changes);
    git(clone, "push", "origin", `HEAD:refs/kapso/runs/${id}`);
    return id;
  }
  return { folder, clone, save, seed: seed.commit };
}
