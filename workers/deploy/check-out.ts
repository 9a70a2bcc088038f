import { execFile } from "node:child_process";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { InputError, quote } from "../../config/input-error.ts";
import { AS_KAPSO } from "../../lib/git.ts";
import type { Release } from "./release.ts";

/** Writes a commit's files into the release, and returns its full id. The repository is only read. */
export async function checkOut(
  repository: string,
  commit: string,
  release: Release,
  { PATH }: NodeJS.ProcessEnv,
): Promise<string> {
  // With no settings of the operator's, the commit's .gitattributes can name no filter to run.
  const env = { PATH, ...AS_KAPSO, GIT_INDEX_FILE: join(release.folder, "index") };
  const inside = ["-C", resolve(repository), "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
  const git = (args: string[], failure: string): Promise<string> =>
    promisify(execFile)("git", [...inside, ...args], { env }).then(
      ({ stdout }) => stdout.trim(),
      ({ stderr = "" }) => Promise.reject(new InputError(`${failure} ${stderr}`.trim())),
    );

  const wanted = ["--verify", "--quiet", "--end-of-options", `${commit}^{commit}`];
  const id = await git(["rev-parse", ...wanted], `${repository} has no commit ${quote(commit)}.`);
  await git(["--work-tree", release.code, "read-tree", "--reset", "-u", id], "git could not check the commit out:");
  return id;
}
