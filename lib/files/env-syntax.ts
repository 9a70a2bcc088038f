import { InputError } from "../errors/input-error.ts";
import { readTemplate, type Template } from "./env-references.ts";
import { matchAt } from "./match-at.ts";

/** One part of an env file: a variable, or a line that sets nothing. */
export interface EnvEntry {
  source: string;
  line: number;
  /** The value has no references expanded. */
  variable: { name: string; value: string } | null;
  /** Absent where the value is literal in any case, as in single quotes. */
  template?: Template;
  /** A name with no `=`. Docker would take its value from the host, which here holds the hub's own secrets. */
  isBareName?: boolean;
}

const blank = /[^\S\n]*(?:#[^\n]*)?(?:\n|$)/y;
const head = /[^\S\n]*(?:export[^\S\n]+)?(\w[\w.-]*)[^\S\n]*(=?)/y;
const closers: Record<string, string> = { '"': '"', "'": "'", "`": "`", "“": "”", "‘": "’" };
const doubleQuoteEscapes = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\", $: "$", "`": "`" };

/** Splits an env file into entries. Errors never quote the file, since it holds secrets. */
export function parseEnv(text: string, fileName: string): EnvEntry[] {
  const entries: EnvEntry[] = [];
  for (let start = 0, line = 1; start < text.length; ) {
    const entry = readEntry(text, start);
    if (typeof entry === "string") throw new InputError(`${fileName}:${line}: ${entry}`);
    entries.push({ ...entry, line });
    start += entry.source.length;
    line += entry.source.split("\n").length - 1;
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
function readEntry(text: string, start: number): Omit<EnvEntry, "line"> | string {
  const comment = matchAt(blank, text, start);
  if (comment) return { source: comment[0], variable: null };

  const [before = "", name, equals] = matchAt(head, text, start) ?? [];
  const end = matchAt(blank, text, start + before.length);
  if (name && !equals && end) return { source: before + end[0], variable: null, isBareName: true };
  if (!name || !equals) return "this line is not NAME=value. Correct it, or start it with # to make it a comment.";

  const line = matchAt(/[^\n]*\n?/y, text, start + before.length)?.[0] ?? "";
  const opener = line.trimStart().charAt(0);
  const closer = closers[opener];
  if (!closer) {
    const value = line.split(/\s#/, 1).join("").trim();
    return { source: before + line, variable: { name, value }, template: readTemplate(value, { $: "$" }) };
  }

  const from = start + before.length + line.indexOf(opener) + 1;
  for (const escapes of escapesWithin(closer)) {
    const to = findCloser(text, from, closer, closer in escapes);
    const after = to < 0 ? null : matchAt(blank, text, to + 1);
    if (!after) continue;

    const inside = text.slice(from, to);
    return {
      source: text.slice(start, to + 1) + after[0],
      variable: { name, value: inside.replace(/\\(.)/g, (whole, letter) => escapes[letter] ?? whole) },
      template: "'’".includes(closer) ? undefined : readTemplate(inside, { ...escapes, $: "$" }),
    };
  }
  return "the value's quote is not closed at its end. Close it, and use the other kind of quote inside.";
}

/**
 * What a backslash may mean inside a kind of quote. The first reading that closes the quote at the end of a line counts,
 * so `'C:\dir\'` and `"C:\dir\"` keep their backslashes, as in dotenv, and `'it\'s'` is `it's`, as in python-dotenv.
 */
function escapesWithin(closer: string): Record<string, string>[] {
  return closer === '"' ? [doubleQuoteEscapes, {}] : [{}, { [closer]: closer, "\\": "\\" }];
}

function findCloser(text: string, from: number, closer: string, canBeEscaped: boolean): number {
  for (let index = from; index < text.length; index++) {
    if (text[index] === closer) return index;
    if (text[index] === "\\" && canBeEscaped) index++;
  }
  return -1;
}
