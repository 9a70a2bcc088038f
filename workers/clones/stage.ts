import { createWriteStream } from "node:fs";
import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { AS_KAPSO } from "../../src/code/conventions.ts";
import type { Cell, Extra } from "../sandbox/sandbox.ts";
import { keepTail } from "../sandbox/tail.ts";
import { copyIndex, makeRepository } from "./check-out.ts";
import { joinList } from "./git.ts";
import type { RunFolder } from "./run-folder.ts";

/**
 * A throwaway repository over the clone's files, used only from inside the cell. A save is made here and not in the
 * clone's `.git`, which the agent may have left on another branch, mid-merge, locked, or not at all.
 */
export interface Stage {
  gitDir: string;
  clone: string;
  /** What a program in the cell needs to work on the stage. */
  extra: Extra;
  /** Returns raw text. */
  git(args: string[], list?: string[]): Promise<string>;
  /** Asks the clone's own repository. A broken one has nothing to say. */
  askClone(args: string[]): Promise<string>;
  /** The bundle comes out through a pipe, so the worker opens no file that the cell could have replaced. */
  bundle(revisions: string[], file: string): Promise<void>;
}

/** Ends a git that hangs, as on a named pipe in the place of a `.gitignore`. */
const GIT_LIMIT_MS = 15 * 60_000;

export async function openStage({ path, vault, clone }: RunFolder, cell: Cell, base: string): Promise<Stage> {
  const gitDir = await mkdtemp(join(path, "stage-"));
  await makeRepository(gitDir, { workTree: clone });
  await writeFile(join(gitDir, "objects/info/alternates"), `${join(vault, "objects")}\n`);
  await writeFile(join(gitDir, "HEAD"), `${base}\n`);
  await copyIndex(vault, gitDir);
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: clone, GIT_INDEX_FILE: join(gitDir, "index") };
  const extra = { cwd: clone, writable: [gitDir], readable: [join(vault, "objects")], env };

  async function run<T>(args: string[], where: Extra, read: (out: Readable) => Promise<T>, list: string[] = []) {
    const command = ["git", "-c", "core.fsmonitor=false", ...args];
    const program = cell.start(command, { ...where, env: { ...AS_KAPSO, LC_ALL: "C", ...where.env } });
    const timer = setTimeout(program.end, GIT_LIMIT_MS);
    const complaint = keepTail();
    program.stdin.end(joinList(list));
    try {
      const heard = program.stderr.forEach(complaint.push);
      const [result, exitCode] = await Promise.all([read(program.stdout), program.exited, heard]);
      if (exitCode === 0) return result;
      throw new Error(complaint.text().trim() || `git ${args[0]} was ended before it finished`);
    } finally {
      clearTimeout(timer);
      program.end();
    }
  }

  const raw = async (out: Readable): Promise<string> => (await buffer(out)).toString("latin1").replace(/\n$/, "");
  return {
    gitDir,
    clone,
    extra,
    git: (args, list) => run(args, extra, raw, list),
    askClone: (args) => run(args, { cwd: clone, env: { GIT_DIR: join(clone, ".git") } }, raw).catch(() => ""),
    bundle: (revisions, file) =>
      run(["bundle", "create", "-", ...revisions], extra, (out) => pipeline(out, createWriteStream(file))),
  };
}
