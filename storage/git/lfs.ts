import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { statOrNull } from "./files.ts";
import type { SourceFile } from "./listing.ts";
import { gitRemote } from "./remote.ts";

const pointerPattern =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$/;

/** What an LFS pointer stands for, or null for any other file. `content` is null when the store lacks it. */
export async function behindPointer(
  root: string,
  { path, size, link, gitDir }: SourceFile,
): Promise<{ size: number; content: string | null } | null> {
  if (link || size < 120 || size > 160) return null;
  const [, id, length] = pointerPattern.exec(await readFile(join(root, path), "latin1")) ?? [];
  if (!id) return null;
  const content = gitDir && join(gitDir, "lfs/objects", id.slice(0, 2), id.slice(2, 4), id);
  return { size: Number(length), content: content && (await statOrNull(content))?.isFile() ? content : null };
}

/** Fills a cached source's LFS store. Where git-lfs is missing or fails, the seed's notes name each pointer left. */
export async function fetchLfs(gitDir: string, url: string, commit: string): Promise<void> {
  await gitRemote(gitDir, ["-c", `remote.origin.url=${url}`, "lfs", "fetch", "origin", commit]).catch(() => {});
}
