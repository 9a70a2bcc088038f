import { createHash } from "node:crypto";
import { InputError } from "../../lib/errors/input-error.ts";
import { git, gitLine } from "../../lib/git.ts";
import type { Campaign } from "../../src/model/campaign.ts";
import type { GitHubClient, Pushed } from "../../src/ports/git-host.ts";
import { inTurn } from "../git/locks.ts";
import { bareRepository, commitOf, withoutCredentials } from "../git/remote.ts";
import { applyChange } from "./apply-change.ts";
import type { Destination } from "./destination.ts";

/** The pushed commit's only parent is already at the destination, so none of the campaign's history is published. */
export async function pushChange(
  campaign: Campaign,
  { commit, branch, message }: Parameters<GitHubClient["push"]>[1],
  { url, repository, prefix, gitRemote }: Destination,
  cacheDir: string,
): Promise<Pushed> {
  const { seed, source, folder, brief } = campaign;
  if (!seed) throw new Error(`${campaign.id} has a result but no seed.`);
  const remote = withoutCredentials(url);
  const gitDir = await bareRepository(cacheDir, `push-${createHash("sha256").update(url).digest("hex").slice(0, 24)}`);
  const fetch = ["fetch", "--no-tags", "--no-write-fetch-head"];

  return inTurn(gitDir, async () => {
    await gitRemote(gitDir, [...fetch, "--progress", "--prune", "--", url, "+refs/heads/*:refs/heads/*"]);
    await git(gitDir, [...fetch, "--", folder, seed.commit, commit]);
    const advertised = await gitRemote(gitDir, ["ls-remote", "--symref", "--", url, "HEAD"]);
    const head = /^ref: refs\/heads\/(\S+)/.exec(advertised)?.[1];

    const holders = await branchesHolding(gitDir, seed.sourceCommit);
    const base = [source.base, head].find((name) => name && holders.includes(name)) ?? holders[0] ?? head;
    const parent = holders.length > 0 ? seed.sourceCommit : await commitOf(gitDir, `refs/heads/${base}`);
    if (!base || !parent) throw new InputError(`${remote} has no default branch. Push one, then try again.`);

    const hidden = brief.holdout?.paths ?? [];
    const { tree, leftOut } = await applyChange(gitDir, {
      from: seed.commit,
      to: commit,
      onto: parent,
      prefix,
      hidden,
    });
    if (!(await commitOf(gitDir, `refs/heads/${branch}`))) {
      const made = await gitLine(gitDir, ["commit-tree", "-p", parent, tree], { input: message });
      await gitRemote(gitDir, ["push", "--progress", "--", url, `${made}:refs/heads/${branch}`]);
    }
    return { remote, repository, base, onSource: holders.length > 0, leftOut };
  });
}

async function branchesHolding(gitDir: string, commit: string | null): Promise<string[]> {
  if (!commit || !(await commitOf(gitDir, commit))) return [];
  const listed = await git(gitDir, [
    "for-each-ref",
    "--format=%(refname:lstrip=2)",
    "--contains",
    commit,
    "refs/heads",
  ]);
  return listed.split("\n").filter((name) => name !== "" && !name.startsWith("kapso/"));
}
