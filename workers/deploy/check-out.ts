import { join, resolve } from "node:path";
import { execa } from "execa";
import { InputError, quote } from "../../config/input-error.ts";
import type { Release } from "./release.ts";

/** Writes a commit's files into the release, and returns its full id. The repository is only read. */
export async function checkOut(
  repository: string,
  commit: string,
  release: Release,
  { PATH }: NodeJS.ProcessEnv,
): Promise<string> {
  const git = execa({
    // With no settings of the operator's, the commit's .gitattributes can name no filter to run.
    env: {
      PATH,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_INDEX_FILE: join(release.folder, "index"),
    },
    extendEnv: false,
    reject: false,
  });
  const inside = ["-C", resolve(repository), "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

  const found = await git`git ${inside} rev-parse --verify --quiet --end-of-options ${`${commit}^{commit}`}`;
  if (found.failed) throw new InputError(`${repository} has no commit ${quote(commit)}. ${found.stderr}`.trim());
  const written = await git`git ${inside} --work-tree ${release.code} read-tree --reset -u ${found.stdout}`;
  if (written.failed) throw new InputError(`git could not check the commit out: ${written.stderr}`);
  return found.stdout;
}
