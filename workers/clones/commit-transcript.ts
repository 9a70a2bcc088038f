import { isUtf8 } from "node:buffer";
import { constants, lstat, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { mask } from "../../lib/secrets/mask.ts";
import { gitScript } from "./git.ts";
import type { RunFolder } from "./run-folder.ts";
import type { LeftOut } from "./workspace.ts";

/** A file is masked as one string, and this leaves room below the longest that Node can hold. */
const maxFileMb = 250;

/** Commits a masked copy of the session's folder. Links are not followed, since the agent could point one anywhere. */
export async function commitTranscript(
  { path, session, privateRepo }: RunFolder,
  secrets: string[],
): Promise<{ transcript: string; leftOut: LeftOut[] }> {
  const copy = await mkdtemp(join(path, "masked-"));
  const leftOut: LeftOut[] = [];

  async function take(name: string): Promise<void> {
    const from = join(session, name);
    const shown = mask(name, secrets);
    const found = await lstat(from).catch(() => null);
    if (found?.isDirectory() && !/(^|\/)\.git$/i.test(name)) {
      await mkdir(join(copy, shown), { recursive: true });
      for (const child of await readdir(from)) await take(join(name, child));
    } else if (found?.isFile() && found.size <= maxFileMb * 1024 * 1024) {
      const content = await readFile(from, { flag: constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK });
      await writeFile(join(copy, shown), maskBytes(content, secrets), { mode: found.mode & 0o100 ? 0o700 : 0o600 });
    } else {
      const reason = `a session's folder keeps only plain files of up to ${maxFileMb} MB`;
      leftOut.push({ path: `$KAPSO_SESSION_DIR/${shown}`, reason });
    }
  }

  try {
    await take("");
    const env = { GIT_WORK_TREE: copy, GIT_INDEX_FILE: `${copy}.index` };
    const script = 'git add --all --force; tree=$(git write-tree); git commit-tree -m Transcript "$tree"';
    return { transcript: await gitScript(privateRepo, script, [], { env }), leftOut };
  } finally {
    await rm(copy, { recursive: true, force: true });
  }
}

/** Latin-1 round-trips bytes that are not valid UTF-8. */
function maskBytes(content: Buffer, secrets: string[]): Buffer {
  if (isUtf8(content)) return Buffer.from(mask(content.toString(), secrets));
  const asBytes = secrets.map((secret) => Buffer.from(secret).toString("latin1"));
  return Buffer.from(mask(content.toString("latin1"), asBytes), "latin1");
}
