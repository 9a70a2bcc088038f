import { git } from "../../lib/git.ts";
import { treeEntries } from "./trees.ts";

const maxBytes = 32 * 1024 * 1024;

/** The start of a save's conversation, as JSON lines. A sub-agent's file lies deeper than its session's. */
export async function readTranscript(folder: string, commit: string): Promise<string> {
  const files = (await treeEntries(folder, [commit])).filter(({ name }) => name.endsWith(".jsonl"));
  const [main] = files.sort((a, b) => a.name.split("/").length - b.name.split("/").length);
  return main ? git(folder, ["cat-file", "blob", main.id], { maxBytes: maxBytes }) : "";
}
