import { appendFile, constants, cp, lstat, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FaultError } from "../../src/campaign/runs.ts";
import { HIDDEN_REF, VERBATIM } from "../../src/code/conventions.ts";
import { git, joinList, readable, splitList, transfer } from "./git.ts";
import type { RunFolder } from "./run-folder.ts";
import type { Wanted } from "./workspace.ts";

/** Ignored in every clone. A repository's own rules can bring them back. */
const IGNORED = ["*.log", "__pycache__/", "node_modules/", ".venv/"];

const CONFIG = `[user]
\tname = Kapso
\temail = kapso@localhost
[commit]
\tgpgSign = false
[gc]
\tauto = 0
`;

/** Fills a run's folder. Git may still work in the clone from outside the cell, since nothing has run there yet. */
export async function checkOut(folder: RunFolder, remote: string, wanted: Wanted): Promise<void> {
  const { vault, clone, session } = folder;
  await makeRepository(vault);
  await git(vault, ["config", "remote.hub.url", remote]);
  await fetch(folder, wanted.commit, "refs/heads/base");
  await git(vault, ["read-tree", "--reset", "-u", "base"], { env: { GIT_WORK_TREE: clone } });

  // Copied while the vault holds this commit's history and nothing else.
  const cloneGit = join(clone, ".git");
  await makeRepository(cloneGit, { workTree: clone });
  await cp(join(vault, "objects"), join(cloneGit, "objects"), { recursive: true, mode: constants.COPYFILE_FICLONE });
  await copyIndex(vault, cloneGit);
  await git(cloneGit, ["symbolic-ref", "HEAD", `refs/heads/${wanted.branch}`]);
  await git(cloneGit, ["update-ref", "HEAD", wanted.commit]);

  if (wanted.overlay) await overlay(folder, wanted.overlay);
  if (wanted.transcript) {
    await fetch(folder, wanted.transcript, "refs/heads/transcript").catch((cause: Error) => {
      const fix = "Put the campaign's folder back from a backup, or retry with a new session.";
      throw new FaultError({
        kind: "transcript",
        cause: `The session's transcript could not be fetched: ${cause.message}`,
        fix,
      });
    });
    await layOver(folder, "transcript", session);
  }
}

/** Whatever a candidate put at the hold-out's paths goes first: it could stand in for a part of the evaluator. */
export async function layHiddenFiles(folder: RunFolder): Promise<void> {
  await fetch(folder, HIDDEN_REF, "refs/heads/hidden");
  const commit = readable(await git(folder.vault, ["cat-file", "commit", "hidden"]));
  const [, , paths = ""] = commit.split("\n\n");
  for (const path of paths.split("\n").filter(Boolean)) await clear(folder.clone, path.split("/"));
  await layOver(folder, "hidden", folder.clone);
}

export async function unpack(folder: RunFolder, commit: string, name: string): Promise<string> {
  const dir = join(folder.home, name);
  await mkdir(dir);
  await fetch(folder, commit, `refs/heads/${name}`);
  await layOver(folder, name, dir);
  return dir;
}

async function overlay(folder: RunFolder, { commit, paths }: NonNullable<Wanted["overlay"]>): Promise<void> {
  const { vault, clone } = folder;
  const env = { GIT_WORK_TREE: clone, GIT_INDEX_FILE: join(vault, "overlay.index") };
  await fetch(folder, commit, "refs/heads/overlay");
  for (const path of paths) await clear(clone, path.split("/"));
  await git(vault, ["read-tree", "overlay"], { env });
  const files = splitList(await git(vault, ["ls-files", "-z", "--", ...paths], { env }));
  await git(vault, ["checkout-index", "--force", "-z", "--stdin"], { env, input: joinList(files) });
}

export async function makeRepository(gitDir: string, { workTree }: { workTree?: string } = {}): Promise<void> {
  const env = workTree ? { GIT_WORK_TREE: workTree } : undefined;
  await git(gitDir, ["init", "--template=", "--object-format=sha1"], { env });
  await Promise.all(["info", "hooks"].map((name) => mkdir(join(gitDir, name))));
  await writeFile(join(gitDir, "info/attributes"), VERBATIM);
  await writeFile(join(gitDir, "info/exclude"), `${IGNORED.join("\n")}\n`);
  await appendFile(join(gitDir, "config"), CONFIG);
}

/** It spares git from reading every file again. Git trusts no entry as new as the index, so the time must be kept. */
export function copyIndex(from: string, to: string): Promise<void> {
  return cp(join(from, "index"), join(to, "index"), { preserveTimestamps: true });
}

function fetch(folder: RunFolder, what: string, ref: string): Promise<string> {
  return transfer(folder, ["fetch", "--quiet", "--keep", "--no-tags", "--no-auto-gc", "hub", `${what}:${ref}`]);
}

function layOver({ vault }: RunFolder, branch: string, dir: string): Promise<string> {
  const env = { GIT_WORK_TREE: dir, GIT_INDEX_FILE: join(vault, `${branch}.index`) };
  return git(vault, ["read-tree", "--reset", "-u", branch], { env });
}

/** Removes a path, or the link or file that stands where one of its folders should be. */
async function clear(dir: string, [name = "", ...rest]: string[]): Promise<void> {
  const path = join(dir, name);
  const isFolder = (await lstat(path).catch(() => null))?.isDirectory();
  await (isFolder && rest.length > 0 ? clear(path, rest) : rm(path, { recursive: true, force: true }));
}
