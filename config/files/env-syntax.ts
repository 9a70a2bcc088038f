import { InputError } from "../input-error.ts";
import { matchAt } from "./match-at.ts";

/** A stretch of an env file: one variable, or a blank line or comment. */
export interface EnvEntry {
  source: string;
  variable: { name: string; value: string } | null;
}

const blank = /[^\S\n]*(?:#[^\n]*)?(?:\n|$)/y;
const head = /[^\S\n]*(?:export[^\S\n]+)?([A-Za-z_][\w.-]*)[^\S\n]*=/y;
const closers: Record<string, string> = { '"': '"', "'": "'", "`": "`", "“": "”", "‘": "’" };
const escapes: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\", $: "$", "`": "`" };

/** Splits an env file into entries. Nothing is expanded, and no message repeats any of the file. */
export function parseEnv(text: string, fileName: string): EnvEntry[] {
  const entries: EnvEntry[] = [];
  for (let start = 0; start < text.length; ) {
    const entry = readEntry(text, start);
    if (typeof entry === "string") {
      throw new InputError(`${fileName}:${text.slice(0, start).split("\n").length}: ${entry}`);
    }
    entries.push(entry);
    start += entry.source.length;
  }
  return entries;
}

/** The line that `parseEnv` reads back as exactly this value, quoted as plainly as it can be. */
export function envLine(name: string, value: string): string {
  if (/^[\w@%+=:,./-]*$/.test(value)) return `${name}=${value}\n`;
  if (!/['\r\n]/.test(value)) return `${name}='${value}'\n`;
  const escaped = value
    .replace(/["\\$`]/g, "\\$&")
    .replaceAll("\n", "\\n")
    .replaceAll("\r", "\\r");
  return `${name}="${escaped}"\n`;
}

/** The entry that starts here, or what is wrong with it. */
function readEntry(text: string, start: number): EnvEntry | string {
  const comment = matchAt(blank, text, start);
  if (comment) return { source: comment[0], variable: null };

  const [before, name] = matchAt(head, text, start) ?? [];
  if (!before || !name) return "this line is not NAME=value. Mend it, or start it with # to make it a comment.";

  const line = matchAt(/[^\n]*\n?/y, text, start + before.length)?.[0] ?? "";
  const opener = line.trimStart().charAt(0);
  const closer = closers[opener];
  if (!closer) return { source: before + line, variable: { name, value: line.split(/\s#/, 1).join("").trim() } };

  const from = start + before.length + line.indexOf(opener) + 1;
  const to = findCloser(text, from, closer);
  const after = to < 0 ? null : matchAt(blank, text, to + 1);
  if (!after) return "the value's quote is not closed at its end. Close it, and use the other kind of quote inside.";

  const inside = text.slice(from, to);
  const value = closer === '"' ? inside.replace(/\\(.)/g, (whole, letter) => escapes[letter] ?? whole) : inside;
  return { source: text.slice(start, to + 1) + after[0], variable: { name, value } };
}

function findCloser(text: string, from: number, closer: string): number {
  for (let index = from; index < text.length; index++) {
    if (text[index] === closer) return index;
    if (text[index] === "\\" && closer === '"') index++;
  }
  return -1;
}
