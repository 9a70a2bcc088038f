import { type ChildProcessWithoutNullStreams as Started, spawn } from "node:child_process";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { AS_KAPSO } from "../../lib/git.ts";
import type { RunFolder } from "./run-folder.ts";

interface GitOptions {
  input?: Uint8Array;
  env?: Record<string, string>;
}

/** Runs git outside the cell, in a repository that no agent can write. Returns what it printed, as raw text. */
export async function git(gitDir: string, args: string[], options: GitOptions = {}): Promise<string> {
  return outputOf(await start(gitDir, "git", args, options));
}

/** The same for several commands. Node stands still for each program that it starts, and a shell does not. */
export async function gitScript(
  gitDir: string,
  script: string,
  args: string[],
  options: GitOptions = {},
): Promise<string> {
  return outputOf(await start(gitDir, "/bin/sh", ["-ec", script, "sh", ...args], options));
}

/** A fetch or a push. */
export function transfer({ vault, line }: RunFolder, args: string[]): Promise<string> {
  return line ? line.transfer((env) => git(vault, args, { env })) : git(vault, args);
}

export async function start(
  gitDir: string,
  program: string,
  args: string[],
  { input, env }: GitOptions,
): Promise<Started> {
  const child = spawn(program, args, {
    cwd: env?.GIT_WORK_TREE ?? "/",
    env: { PATH: process.env.PATH, ...AS_KAPSO, LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", GIT_DIR: gitDir, ...env },
  });
  // With no descriptors left, there is no process and there are no streams.
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  // A git that fails leaves its input unread, and says why itself.
  child.stdin.on("error", () => {}).end(input);
  return child;
}

async function outputOf(child: Started): Promise<string> {
  const ended = once(child, "close");
  const [output, complaint, [code, signal]] = await Promise.all([buffer(child.stdout), text(child.stderr), ended]);
  if (code === 0) return output.toString("latin1").replace(/\n$/, "");
  throw new Error(complaint.trim().replace(/:\/\/\S*@/g, "://") || `git ended with ${code ?? signal}`);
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
