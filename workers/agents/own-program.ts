import { dirname, isAbsolute } from "node:path";
import { statOf } from "../sandbox/paths.ts";

// What the agents share whose program the operator names.

export const programFix = "Check that the agent's `command` in the config is right and runs on the worker.";

/** A script usually needs the files beside it. */
export function foldersNamedBy(command: string[]): string[] {
  const files = command.filter((word) => isAbsolute(word) && statOf(word)?.isFile());
  return [...new Set(files.map((file) => dirname(file)))];
}
