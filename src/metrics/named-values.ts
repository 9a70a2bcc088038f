// Finds the `name: value` pairs in what a program prints, line by line, so that an output of any length can be read.
import { parseJson } from "../../lib/text/json.ts";
import { bracketsOpened, entriesIn } from "./objects.ts";

export interface NamedValue {
  name: string;
  /** From the value to the end of its line. */
  written: string;
  /** `top` begins a line or is an object's own key, `inline` comes later in a line, and `nested` is under another name. */
  place: "top" | "inline" | "nested";
  line: string;
}

interface Listener {
  onValue(found: NamedValue): void;
  onJson(json: unknown): void;
  /** The start of a line or an object that was too long, or was never finished. Whatever it held is unknown. */
  onUnreadable(start: string): void;
}

/** An object whose closing bracket is still to come. */
interface OpenObject {
  lines: string[];
  length: number;
  depth: number;
  hasPrefix: boolean;
}

export const maxObjectLength = 8_000_000;
const maxPairsLength = 4000;
const maxKeys = 1000;

const name = String.raw`[\p{L}_][\p{L}\d_.@/%()-]*`;
const label = String.raw`${name}(?: ${name}){0,3}(?: \([^():=]{1,30}\))?`;
/** Up to four words and a remark in brackets, as in `Wall time (s)`, then `:` or `=`. */
const pairs = new RegExp(String.raw`(?<![\p{L}\d_.@/%-])(${label}) *[:=][ \t]*`, "gu");
const lastName = /[^\s:=]{0,100}[:=]\s*$/;
const logLevel = /^(?:METRIC|INFO|DEBUG|WARN(?:ING)?|NOTICE|TRACE)\s+/;
const startsLikeNumber = /^(?:[-+−$]?\.?\d|[-+]?(?:nan|inf)|(?:np\.\w+|tensor|array)\()/i;
const objectStart = /^\{|^\[\s*(?:\{|$)|\{(?=\s*(?:$|["']|\w+:))/;

export function findNamedValues({ onValue, onJson, onUnreadable }: Listener): {
  push(line: string, cut: boolean): void;
  end(): void;
} {
  let open: OpenObject | null = null;
  /** The keys so far of an unbroken run of `key:` lines, as YAML is printed, and whether the last began a section. */
  const keys = new Set<string>();
  let inSection = false;

  function push(line: string, cut: boolean): void {
    if (open && (cut || !continues(open.lines.at(-1) ?? "", line))) end();
    if (cut) onUnreadable(line);
    else if (open) extend(open, line);
    else begin(line);
  }

  function begin(line: string): void {
    const text = line.trimStart();
    const start = objectStart.exec(text)?.index;
    // The name that leads up to an object has no figure of its own.
    readLine(start === undefined ? line : text.slice(0, Math.min(start, maxPairsLength)).replace(lastName, ""));
    if (start === undefined) return;
    open = { lines: [], length: 0, depth: 0, hasPrefix: start > 0 };
    extend(open, text.slice(start));
  }

  function extend(object: OpenObject, line: string): void {
    object.depth += bracketsOpened(line);
    object.length += line.length + 1;
    if (object.length <= maxObjectLength) object.lines.push(line);
    if (object.depth > 0) return;
    open = null;
    if (object.length > maxObjectLength) onUnreadable(object.lines.join("\n"));
    else readObject(object.lines.join("\n"), object.hasPrefix);
  }

  function readObject(text: string, hasPrefix: boolean): void {
    const json = parseJson(text);
    if (json !== null) onJson(json);
    for (const [path, written] of entriesIn(text, json)) {
      const place = path.length === 1 && !hasPrefix ? "top" : "nested";
      onValue({ name: path.join("."), written, place, line: `${path.at(-1)}: ${written}` });
    }
  }

  /** A brace that is never closed, as in a log line, must not hide the lines after it. */
  function end(): void {
    const [first = "", ...others] = open?.lines ?? [];
    open = null;
    if (/^[{[]\s*["'{]/.test(first + (others[0] ?? ""))) onUnreadable([first, ...others].join("\n"));
    else for (const line of others) readLine(line);
  }

  function readLine(whole: string): void {
    const line = whole.trim().slice(0, maxPairsLength);
    const [key, value] = /^([\w-]+):(.*)$/.exec(whole)?.slice(1) ?? [];
    const isIndented = /^\s+\S/.test(whole);
    if (!isIndented) inSection = value?.trim() === "";
    if (key && keys.size < maxKeys) keys.add(key);
    else if (!isIndented) keys.clear();
    if (!/[:=]/.test(line)) return;

    for (const { 0: matched, 1: words = "", index } of line.matchAll(pairs)) {
      const written = line.slice(index + matched.length);
      const begins = index === 0;
      if (!begins && !startsLikeNumber.test(written)) continue;
      // In `phase=val loss=0.2` the first word is the value of the pair before.
      const found = words.replace(line[index - 1] === "=" ? /^\S+ (?!\()/ : logLevel, "");
      const isTop = begins && (found === words || words.startsWith("METRIC"));
      const isNested = isIndented && inSection && keys.has(found);
      onValue({ name: found, written, place: isNested ? "nested" : isTop ? "top" : "inline", line });
    }
  }

  return { push, end };
}

/** Whether a line belongs to the object that is open. JSON need not be indented, and Istanbul begins its lines with commas. */
function continues(previous: string, line: string): boolean {
  return /^(\s|$|[}\],"'])/.test(line) || (/[,[]$/.test(previous.trimEnd()) && /^([{[\d-]|true|false|null)/.test(line));
}
