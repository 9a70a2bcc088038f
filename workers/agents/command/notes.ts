import { join } from "node:path";
import { entriesOf, statOf } from "../../sandbox/paths.ts";

/** A text that differs once a file in the session's folder has been added, written or removed. */
export function stateOfNotes(folder: string): string {
  const states = entriesOf(folder).map((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return stateOfNotes(path);
    const file = entry.isFile() ? statOf(path) : undefined;
    return file ? `${path} ${file.size} ${file.mtimeMs}\n` : "";
  });
  return states.sort().join("");
}
