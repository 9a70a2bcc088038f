import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";

const types: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".ico": "image/x-icon",
  ".woff2": "font/woff2",
  ".woff": "font/woff",
};

export function namesFile(path: string): boolean {
  return extname(path) in types;
}

/** Null when the folder has no such file. No part of the path may begin with a dot, so it cannot leave the folder. */
export async function staticFile(folder: string, path: string): Promise<{ type: string; content: Buffer } | null> {
  const type = types[extname(path)];
  if (!type || !path.split("/").every((part) => /^\w[\w.-]*$/.test(part))) return null;
  const content = await readFile(join(folder, path)).catch(() => null);
  return content && { type, content };
}
