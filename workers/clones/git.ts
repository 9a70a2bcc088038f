// Git for the worker's own repositories, which no agent can write. Each is named by its git folder.
import type { Readable } from "node:stream";
import * as lib from "../../lib/git.ts";
import type { RunFolder } from "./run-folder.ts";

interface GitOptions {
  input?: Uint8Array;
  env?: Record<string, string>;
}

/** Returns what git printed, as raw text. */
export function git(gitDir: string, args: string[], options: GitOptions = {}): Promise<string> {
  return rawText(lib.gitOnce(cwdOf(options), args, within(gitDir, options)));
}

/** Like `git`, for a shell script of several commands. */
export function gitScript(gitDir: string, script: string, args: string[], options: GitOptions = {}): Promise<string> {
  return rawText(lib.gitScript(cwdOf(options), script, args, within(gitDir, options)));
}

/** A fetch or a push. */
export function transfer({ privateRepo, transport }: RunFolder, args: string[]): Promise<string> {
  return transport ? transport.transfer((env) => git(privateRepo, args, { env })) : git(privateRepo, args);
}

/** For output that is read a piece at a time. */
export async function start(
  gitDir: string,
  args: string[],
  options: GitOptions,
): Promise<{ stdout: Readable; kill(): void }> {
  const child = lib.streamGit(cwdOf(options), args, within(gitDir, options));
  if (child.pid === undefined) throw await child;
  return { stdout: child.readable({ binary: true }), kill: () => child.kill() };
}

function cwdOf({ env }: GitOptions): string {
  return env?.GIT_WORK_TREE ?? "/";
}

function within(gitDir: string, { input, env }: GitOptions): GitOptions {
  return { input, env: { GIT_DIR: gitDir, ...env } };
}

async function rawText(running: Promise<Buffer>): Promise<string> {
  const output = await running.catch(({ message }: Error) => {
    // A remote's address may hold a password.
    throw new Error(message.replace(/:\/\/\S*@/g, "://"));
  });
  return output.toString("latin1").replace(/\n$/, "");
}

/** A file's name need not be UTF-8, so names from git stay raw, one character a byte, until someone reads them. */
export function readable(raw: string): string {
  return Buffer.from(raw, "latin1").toString();
}

export function splitList(raw: string): string[] {
  return raw.split("\0").filter(Boolean);
}

export function joinList(items: string[]): Buffer {
  return Buffer.from(items.map((item) => `${item}\0`).join(""), "latin1");
}
