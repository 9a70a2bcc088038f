import { stripVTControlCharacters } from "node:util";
import { findNamedValues, maxObjectLength, type NamedValue } from "./named-values.ts";
import { valueAt } from "./objects.ts";

/** What the readers need of one stream or file, in bounded memory. */
export interface Output {
  push(line: string, cut?: boolean): void;
  end(): void;
  /** The value that counts for a name. `unreadable` when a later line that may have held it could not be read. */
  named(name: string): NamedValue | "unreadable" | undefined;
  /** The value that counts for each name, in the order that the names first came. */
  allNamed(): NamedValue[];
  /** From the last JSON that has the path. */
  atPath(path: string): { value: unknown } | "unreadable" | undefined;
  /** Its end, for a pattern to search. */
  text(): string;
}

export const maxLineLength = maxObjectLength;
const maxNames = 500;
const maxTextLength = 2_000_000;

/**
 * `names` and `paths` are kept however many others come. Of two values for a name the later counts, except that a
 * nested one never displaces one that is not.
 */
export function collectOutput(wanted: { names: string[]; paths: string[] }): Output {
  const names = wanted.names.map(plainName);
  const values = new Map<string, NamedValue | "unreadable">();
  const atPaths = new Map<string, { value: unknown } | "unreadable">();
  let text = "";

  const finder = findNamedValues({
    onValue(found) {
      const key = plainName(found.name);
      const earlier = values.get(key);
      const isWanted = names.includes(key);
      // A wanted name loses its value to a later one that is no number, as in `score: nan`.
      if (!isWanted && !/\d|^[-+]?(nan|inf)/i.test(found.written)) return;
      if (typeof earlier === "object" && rank(key, earlier) > rank(key, found)) return;
      if (earlier || isWanted || values.size < maxNames) values.set(key, found);
    },
    onJson(json) {
      for (const path of wanted.paths) {
        const value = valueAt(json, path);
        if (value !== undefined) atPaths.set(path, { value });
      }
    },
    onUnreadable(start) {
      const isObject = /^\s*[{[]/.test(start);
      const words = start.toLowerCase().replace(/[\s-]/g, "_");
      for (const name of names) if (isObject || words.includes(name)) values.set(name, "unreadable");
      for (const path of isObject ? wanted.paths : []) atPaths.set(path, "unreadable");
    },
  });

  return {
    push(raw, cut = false) {
      const line = raw.includes("\u001b") ? stripVTControlCharacters(raw) : raw;
      finder.push(line, cut);
      if (!cut) text += `${line}\n`;
      if (text.length > 2 * maxTextLength) text = text.slice(text.indexOf("\n", text.length - maxTextLength) + 1);
    },
    end: finder.end,
    named: (name) => values.get(plainName(name)),
    allNamed: () => [...values.values()].filter((found) => found !== "unreadable"),
    atPath: (path) => atPaths.get(path),
    text: () => text,
  };
}

/** For a file. With `cut`, the text is only its start, and so nothing is read from it. */
export function outputOf(text: string, wanted: Parameters<typeof collectOutput>[0], { cut = false } = {}): Output {
  const output = collectOutput(wanted);
  if (cut) output.push("{", true);
  else for (const line of text.split(/\r\n?|\n/)) output.push(line);
  output.end();
  return output;
}

/** `Val Loss`, `val-loss` and `val_loss` are one name. */
export function plainName(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

/** A line that begins with `score:` has always been the one that counts, whatever later lines mention. */
function rank(key: string, { place }: NamedValue): number {
  if (place === "nested") return 0;
  return place === "top" && key === "score" ? 2 : 1;
}
