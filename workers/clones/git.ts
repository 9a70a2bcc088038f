import { execa, type Options } from "execa";
import { AS_KAPSO } from "../../src/code/conventions.ts";
import type { RunFolder } from "./run-folder.ts";

interface GitOptions {
  input?: Uint8Array;
  env?: Record<string, string>;
}

/** Runs git outside the cell, in a repository that no agent can write. Returns what it printed, as raw text. */
export async function git(gitDir: string, args: string[], options: GitOptions = {}): Promise<string> {
  const ended = await execa("git", args, { ...gitSetting(gitDir, options), reject: false, encoding: "buffer" });
  if (!ended.failed) return Buffer.from(ended.stdout).toString("latin1").replace(/\n$/, "");
  const complaint = Buffer.from(ended.stderr ?? "").toString();
  throw new Error(complaint.trim().replace(/:\/\/\S*@/g, "://") || ended.shortMessage);
}

/** A fetch or a push. */
export function transfer({ vault, line }: RunFolder, args: string[]): Promise<string> {
  return line ? line.transfer((env) => git(vault, args, { env })) : git(vault, args);
}

export function gitSetting(gitDir: string, { input, env }: GitOptions) {
  return {
    input: input ?? new Uint8Array(),
    cwd: env?.GIT_WORK_TREE ?? "/",
    extendEnv: false,
    env: { PATH: process.env.PATH, ...AS_KAPSO, LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", GIT_DIR: gitDir, ...env },
  } satisfies Options;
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
