import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const above = dirname(dirname(fileURLToPath(import.meta.url)));

// Compiled code sits one folder deeper than its source, under dist/.
const root = existsSync(join(above, "package.json")) ? above : dirname(above);

/** The path of a file that ships beside the code: a prompt, a Lua script, the example. */
export function packageFile(...path: string[]): string {
  return join(root, ...path);
}

/** This Kapso's version. */
export function release(): string {
  return JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version;
}
