import { cp, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { VERBATIM } from "../../src/code/conventions.ts";

/** Ignored in every clone. A repository's own rules can bring them back. */
const IGNORED = ["*.log", "__pycache__/", "node_modules/", ".venv/"];

/** Nothing is synced, since only what the hub has taken counts. */
const CONFIG = `[core]
\trepositoryFormatVersion = 0
\tlogAllRefUpdates = true
\tfsync = none
[user]
\tname = Kapso
\temail = kapso@localhost
[commit]
\tgpgSign = false
[gc]
\tauto = 0
`;

interface Layout {
  /** A commit, or `ref: ` and a ref. */
  head?: string;
  /** The address of the remote `hub`. */
  hub?: string;
}

/** Writes what `git init` would, in a fraction of its time. A repository that is there keeps its objects and index. */
export async function makeRepository(gitDir: string, { head = "ref: refs/heads/main", hub }: Layout): Promise<void> {
  const folders = ["objects/info", "refs/heads", "info", "hooks"];
  await Promise.all(folders.map((name) => mkdir(join(gitDir, name), { recursive: true })));
  const files = {
    HEAD: `${head}\n`,
    config: hub === undefined ? CONFIG : `${CONFIG}[remote "hub"]\n\turl = ${quoted(hub)}\n`,
    "info/attributes": VERBATIM,
    "info/exclude": `${IGNORED.join("\n")}\n`,
  };
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(gitDir, name), text)));
}

/** It spares git from reading every file again. Git trusts no entry as new as the index, so the time must be kept. */
export function copyIndex(gitDir: string, to: string): Promise<void> {
  return cp(join(gitDir, "index"), to, { preserveTimestamps: true });
}

function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
