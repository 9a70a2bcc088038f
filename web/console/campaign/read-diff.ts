export interface DiffLine {
  kind: "added" | "removed" | "same" | "hunk" | "note";
  text: string;
}

export interface DiffFile {
  path: string;
  lines: DiffLine[];
  added: number;
  removed: number;
}

const kinds: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", " ": "same", "@": "hunk" };

/** Git's patch, by file. Inside a hunk every line has a mark before it, so no content can pass for a header. */
export function readDiff(patch: string): DiffFile[] {
  const files: DiffFile[] = [];
  let inHunk = false;
  for (const text of patch.split("\n")) {
    const file = files.at(-1);
    if (text.startsWith("diff --git ")) {
      files.push({ path: pathIn(text), lines: [], added: 0, removed: 0 });
      inHunk = false;
    } else if (file && text !== "") {
      inHunk ||= text.startsWith("@@");
      if (!inHunk && /^(index|---|\+\+\+) /.test(text)) continue;
      const kind = (inHunk && kinds[text.charAt(0)]) || "note";
      file.lines.push({ kind, text });
      if (kind === "added" || kind === "removed") file[kind]++;
    }
  }
  return files;
}

function pathIn(header: string): string {
  const [, same] = /^diff --git "?a\/(.+?)"? "?b\/\1"?$/.exec(header) ?? [];
  return same ?? header.replace(/^.* "?b\/|"$/g, "");
}
