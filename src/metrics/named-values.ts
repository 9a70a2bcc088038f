// Finds the `name: value` pairs in what a program prints, line by line, so that an output of any length can be read.
import { parseJson } from "../../lib/text/json.ts";
import type { Place } from "./metric.ts";
import { bracketsOpened, entriesIn } from "./objects.ts";
import { isMeasure } from "./units.ts";

export interface NamedValue {
  name: string;
  /** From the value to the end of its line. */
  written: string;
  place: Place;
  line: string;
  /** Whether its line or object counts epochs or steps. */
  isProgress: boolean;
}

interface Listener {
  onValue(found: NamedValue): void;
  onJson(json: unknown, isProgress: boolean): void;
  /** The start of a line or an object that was too long. Whatever else it held is unknown. */
  onTooLong(start: string): void;
  /** All of an object that was never closed. */
  onUnfinished(text: string, place: Place): void;
}

/** An object whose closing bracket is still to come. */
interface OpenObject {
  lines: string[];
  length: number;
  depth: number;
  /** What its first line has before it. */
  prefix: string;
}

export const maxObjectLength = 8_000_000;
const maxPairsLength = 4000;
const maxKeys = 1000;

const name = String.raw`[\p{L}_][\p{L}\d_.@/%()-]*`;
const label = String.raw`${name}(?: ${name}){0,3}(?: \([^():=]{1,30}\))?`;
/**
 * Up to four words and a remark in brackets, as in `Wall time (s)`, then `:` or `=`. The words are matched backwards from
 * that sign, since trying each possible start would take quadratic time.
 */
const pairs = new RegExp(String.raw`[:=](?<=(?<![\p{L}\d_.@/%-])(${label})( *)[:=])[ \t]*`, "gu");
const lastName = /[^\s:=]{0,100}[:=]\s*$/;
const logLevel = /^(?:METRIC|INFO|DEBUG|WARN(?:ING)?|NOTICE|TRACE)(?:\s+|$)/;
const progress = /(?<![a-z])(?:epoch|step|iter(?:ation)?)["']?[\s:=[]{0,4}\d|\d\/\d+\]? +[[━]/i;
const closing = /^(?:(?:final|results?|metrics|summary)\b ?)+$|\b(?:finished|done|completed?|ended)$/i;
const startsLikeNumber = /^(?:[-+−$]?\.?\d|[-+]?(?:nan|inf)|(?:np\.\w+|tensor|array)\()/i;
const objectStart = /^\{|^\[\s*(?:\{|$)|\{(?=\s*(?:$|["']|\w+:))/;

/** Whether the words before a name say only that a run is over. Unlike `best` or `mean`, they make it no other figure. */
export function isClosing(words: string): boolean {
  return closing.test(words);
}

export function showsProgress(text: string): boolean {
  return progress.test(text.slice(0, maxPairsLength));
}

export function findNamedValues({ onValue, onJson, onTooLong, onUnfinished }: Listener): {
  push(line: string, cut: boolean): void;
  end(): void;
} {
  let open: OpenObject | null = null;
  /** The keys so far of an unbroken run of `key:` lines, as YAML is printed, and whether the last began a section. */
  const keys = new Set<string>();
  let inSection = false;

  function push(line: string, cut: boolean): void {
    if (open && (cut || !continues(open.lines.at(-1) ?? "", line))) end();
    if (cut) onTooLong(line);
    else if (open) extend(open, line);
    else begin(line);
  }

  function begin(line: string): void {
    const text = line.trimStart();
    const start = objectStart.exec(text)?.index;
    if (start === undefined) {
      readLine(line);
      return;
    }
    // The name that leads up to an object has no figure of its own.
    readLine(text.slice(0, Math.min(start, maxPairsLength)).replace(lastName, ""));
    // A progress bar leaves its line open, so what is printed next is joined to it.
    const prefix = text.slice(Math.max(0, start - 200), start).replace(/^.*(?:it\/s|s\/it)[^\]]*\]\s*$/, "");
    open = { lines: [], length: 0, depth: 0, prefix };
    extend(open, text.slice(start));
  }

  function extend(object: OpenObject, line: string): void {
    object.depth += bracketsOpened(line);
    object.length += line.length + 1;
    if (object.length <= maxObjectLength) object.lines.push(line);
    if (object.depth > 0) return;
    open = null;
    if (object.length > maxObjectLength) onTooLong(object.lines.join("\n"));
    else readObject(object.lines.join("\n"), object.prefix);
  }

  function readObject(text: string, prefix: string): void {
    const json = parseJson(text);
    const isProgress = showsProgress(prefix + text);
    if (json !== null) onJson(json, isProgress);
    const title = titleIn(prefix);
    // Indented JSON and JavaScript's `{ name: "a", score: 1 }` are as often a dump of some detail as a result.
    const isRecord = json === null ? text.includes("\n") || /^\{\s*["'].*\}\s*$/.test(text) : !text.includes("\n");
    for (const [index, [path, written]] of entriesIn(text, json).entries()) {
      const found = { name: path.join("."), written, line: `${path.at(-1)}: ${written}`, isProgress };
      if (path.length > 1 || title) onValue({ ...found, place: "nested" });
      else if (prefix) onValue({ ...found, place: "inline" });
      else onValue({ ...found, place: isRecord || (json === null && index === 0) ? "top" : "object" });
      if (path.length === 1 && title) {
        onValue({ ...found, name: `${title} ${found.name}`, line: `${title}: { ${found.line} }`, place: "inline" });
      }
    }
  }

  /** A brace that is never closed, as in a log line, must not hide the lines after it. */
  function end(): void {
    if (!open) return;
    const { lines, prefix } = open;
    open = null;
    const [first = "", ...others] = lines;
    if (/^[{[]\s*["'{]/.test(first + (others[0] ?? ""))) onUnfinished(lines.join("\n"), prefix ? "inline" : "top");
    for (const line of others) readLine(line);
    const last = others.findLast((line) => line.trim())?.trim() ?? "";
    if (last.startsWith("{") && last.endsWith("}") && bracketsOpened(last) === 0) readObject(last, "");
  }

  function readLine(whole: string): void {
    const line = whole.trim().slice(0, maxPairsLength);
    const [key, value] = /^([\w-]+):(.*)$/.exec(whole)?.slice(1) ?? [];
    const isIndented = /^\s+\S/.test(whole);
    if (!isIndented) inSection = value?.trim() === "" && !isClosing(key ?? "");
    if (key && keys.size < maxKeys) keys.add(key);
    else if (!isIndented) keys.clear();
    if (!/[:=]/.test(line)) return;

    const isProgress = showsProgress(line);
    for (const { 0: sign, 1: words = "", 2: gap = "", index } of line.matchAll(pairs)) {
      const written = line.slice(index + sign.length);
      const start = index - gap.length - words.length;
      const begins = start === 0;
      if (!begins && !startsLikeNumber.test(written)) continue;
      const found = nameIn(words, line.slice(Math.max(0, start - 2), start));
      const isTop = begins && (found === words || words.startsWith("METRIC"));
      const isNested = isIndented && inSection && keys.has(found);
      onValue({ name: found, written, place: isNested ? "nested" : isTop ? "top" : "inline", line, isProgress });
    }
  }

  return { push, end };
}

/** Leaves out a first word that belongs to what came before: `val` in `phase=val loss=0.2`, or `ms` in `12 ms loss: 0.2`. */
function nameIn(words: string, before: string): string {
  const [, first = "", others] = /^(\S+) (?!\()(.+)$/.exec(words) ?? [];
  // In `epoch 3 min loss: 0.2` it is no unit.
  const isUnit = /\d $/.test(before) && isMeasure(first) && first !== "min";
  return others && (isUnit || before.endsWith("=")) ? others : words.replace(logLevel, "") || words;
}

/** The name that an object is printed under, as in `weakest: {`. A logger's prefix, such as `INFO:root:`, is none. */
function titleIn(prefix: string): string {
  const last = [...prefix.matchAll(pairs)].at(-1);
  if (!last || last.index + last[0].length < prefix.length || /[A-Z]:[\w.]+:\s*$/.test(prefix)) return "";
  const title = (last[1] ?? "").replace(logLevel, "");
  return isClosing(title) ? "" : title;
}

/** Whether a line belongs to the object that is open. JSON need not be indented, and Istanbul begins its lines with commas. */
function continues(previous: string, line: string): boolean {
  return /^(\s|$|[}\],"'])/.test(line) || (/[,[]$/.test(previous.trimEnd()) && /^([{[\d-]|true|false|null)/.test(line));
}
