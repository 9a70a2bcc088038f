import { closeSync, constants, existsSync, openSync } from "node:fs";
import { mkdir, mkdtemp, readdir, realpath, rename, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ownPath, runProgram } from "../../lib/processes.ts";
import type { GitTransport } from "../../src/ports/run-resources.ts";

/** Where one run's things are. Its programs are given `clone`, `home` and `session`, and nothing else. */
export interface RunFolder {
  path: string;
  clone: string;
  home: string;
  session: string;
  /** The worker's own repository, through which every fetch and push goes. */
  privateRepo: string;
  /** How the vault reaches a hub on another machine. */
  line?: GitTransport;
  /** The same folder for another run. This object is of no use afterwards. */
  renamed(name: string): Promise<RunFolder>;
  /** Marks the folder as the only copy of someone's work. */
  keep(why: string): Promise<void>;
  /** Takes that mark off. */
  release(): Promise<void>;
  /** Gives the folder up, and removes it unless it is kept. */
  leave(): Promise<void>;
}

/** A named pipe that the owner holds open. Unlike a process id it dies with its holder, and works across containers. */
const OWNER = "owner";
/** The pipe is renamed to mark a folder: a save may have failed on a full disk, and a new name needs no room. */
const KEPT = "kept";
/** A folder has no owner's pipe for a moment as it is made, and for good if its maker was killed just then. */
const MAKING_MS = 60_000;

export async function makeRunFolder(root: string, name: string, line?: GitTransport): Promise<RunFolder> {
  await mkdir(root, { recursive: true, mode: 0o700 });
  const path = await newFolder(await realpath(root), name);
  const pipe = join(path, "pipe");
  await runProgram("mkfifo", [pipe], { env: { PATH: ownPath() } });
  const owner = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  await rename(pipe, join(path, OWNER));
  await Promise.all(["clone", "home", "session"].map((child) => mkdir(join(path, child))));
  return folderAt(path, owner, line);
}

function newFolder(root: string, name: string): Promise<string> {
  return mkdtemp(join(root, `run-${name}-`));
}

function folderAt(path: string, owner: number, line?: GitTransport): RunFolder {
  const at = (child: string): string => join(path, child);
  let hasLeft = false;
  return {
    path,
    clone: at("clone"),
    home: at("home"),
    session: at("session"),
    privateRepo: at("vault.git"),
    line,
    async renamed(name) {
      const to = await newFolder(dirname(path), name);
      await rename(path, to);
      return folderAt(to, owner, line);
    },
    async keep(why) {
      if (!existsSync(at(KEPT))) await rename(at(OWNER), at(KEPT));
      await writeFile(at("README.txt"), `${why}\n`, { flush: true }).catch(() => {});
    },
    async release() {
      if (existsSync(at(KEPT))) await rename(at(KEPT), at(OWNER));
    },
    async leave() {
      if (!hasLeft) closeSync(owner);
      hasLeft = true;
      if (!existsSync(at(KEPT))) await removeTree(path);
    },
  };
}

export async function sweepRunFolders(root: string): Promise<void> {
  const names = existsSync(root) ? await readdir(root) : [];
  for (const path of names.filter((name) => name.startsWith("run-")).map((name) => join(root, name))) {
    // In this order: an owner may mark its folder and leave between the two checks.
    if ((await isAbandoned(path)) && !existsSync(join(path, KEPT))) await removeTree(path);
  }
}

async function isAbandoned(path: string): Promise<boolean> {
  try {
    closeSync(openSync(join(path, OWNER), constants.O_WRONLY | constants.O_NONBLOCK));
    return false;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT") return code === "ENXIO";
    const made = await stat(path).catch(() => null);
    return made !== null && Date.now() - made.mtimeMs > MAKING_MS;
  }
}

/** Node's own `rm` takes several times as long over a checkout, and all of it on the thread that holds the locks. */
export async function removeTree(path: string): Promise<void> {
  // Go, for one, leaves folders that not even their owner may write.
  const script = 'rm -rf -- "$1" || { chmod -R u+rwX "$1"; rm -rf -- "$1"; }';
  await runProgram("/bin/sh", ["-c", script, "sh", path], { env: { PATH: ownPath() } });
}
