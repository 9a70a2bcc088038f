import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, quote } from "../../lib/errors/input-error.ts";
import { git, gitLine } from "../../lib/git.ts";
import { statOrNull } from "../git/files.ts";
import { type Committed, type LocalFolder, locate } from "../git/locate.ts";
import { commitOf, withoutCredentials } from "../git/remote.ts";
import { unpack } from "../git/unpack.ts";
import { type FolderFile, readFolder } from "./read-folder.ts";

export interface ResolvedReference {
  /** The reference without credentials, safe to show and store. */
  shown: string;
  resolved: string;
  head: string | null;
  /** Whether the files differ from `head`. */
  edited: boolean;
  files: FolderFile[];
}

type Wanted = (path: string) => boolean;

/** Reads a folder's current files, or one commit of `REPOSITORY`, `REPOSITORY#REF` or `REPOSITORY#REF:FOLDER`. */
export async function readReference(reference: string, cacheDir: string, wanted: Wanted): Promise<ResolvedReference> {
  const [, repo = "", ref, folder] = /^([^#]*)(?:#([^:]*)(?::(.*))?)?$/s.exec(reference) ?? [];
  const isPath = ref === undefined || (await statOrNull(reference)) !== null;
  const source = isPath ? { repo: reference, base: null } : { repo, base: ref || "HEAD" };
  const shown = withoutCredentials(source.repo) + reference.slice(source.repo.length);

  const found = await locate(source, cacheDir).catch((error: Error) => {
    throw error instanceof InputError ? new InputError(error.message.replaceAll("--base", "`#REF`")) : error;
  });
  return found.kind === "folder"
    ? readLocal(found, shown, wanted)
    : readCommitted(await within(found, folder ?? "", shown), shown, cacheDir, wanted);
}

async function readLocal({ dir, repository }: LocalFolder, shown: string, wanted: Wanted): Promise<ResolvedReference> {
  const files = await readFolder(dir, shown, wanted);
  const head = repository && (await commitOf(dir, "HEAD"));
  const edited = head !== null && (await git(dir, ["status", "--porcelain", "--", "."])) !== "";
  return { shown, resolved: dir, head, edited, files };
}

async function readCommitted(
  found: Committed,
  shown: string,
  cacheDir: string,
  wanted: Wanted,
): Promise<ResolvedReference> {
  const scratch = await mkdtemp(join(tmpdir(), "kapso-reference-"));
  try {
    await unpack(found, scratch, cacheDir);
    const resolved = "dir" in found.origin ? found.origin.dir : withoutCredentials(found.origin.url);
    const files = await readFolder(join(scratch, "tree"), shown, wanted);
    return { shown, resolved, head: found.commit, edited: false, files };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function within(found: Committed, folder: string, shown: string): Promise<Committed> {
  const steps = folder.split("/").filter((step) => step !== "" && step !== ".");
  const prefix = found.prefix + steps.map((step) => `${step}/`).join("");
  const kind = await gitLine(found.gitDir, ["cat-file", "-t", `${found.commit}:${prefix}`]).catch(() => null);
  if (kind === "tree") return { ...found, prefix };
  throw new InputError(`${shown}: that commit has no folder ${quote(folder)}. Check what follows the colon.`);
}
