import { stripVTControlCharacters } from "node:util";
import { InputError, quote } from "../../config/input-error.ts";
import { readNumber } from "../../config/values/number.ts";
import { parseJson } from "./json.ts";

const maxLineLength = 1_000_000;

/** Reads an evaluation's output. Only its last score line counts: a bad one never falls back on an earlier one. */
export function readScore(output: string): { score: number } | { problem: string } {
  const line = output.split(/[\r\n]/).findLast(isScoreLine);
  const written = line === undefined ? null : scoreIn(line);
  if (written === null) {
    return { problem: 'The evaluation printed no score. It must print a line like `score: 0.83` or {"score": 0.83}.' };
  }
  if (/^[-+]?(nan|inf|infinity)\b/i.test(written)) {
    return { problem: `The score is ${quote(written)}, which cannot be ranked. It must be a finite number.` };
  }
  try {
    return { score: readNumber(withoutRemark(written)) };
  } catch (error) {
    if (error instanceof InputError) return { problem: `The score ${error.message}` };
    throw error;
  }
}

/** Whether `readScore` would go by this line, so that a reader of a long stream need keep only the last such. */
export function isScoreLine(line: string): boolean {
  return line.split("\r").some((part) => scoreIn(part) !== null);
}

function scoreIn(line: string): string | null {
  if (line.length > maxLineLength || !/score/i.test(line)) return null;
  const text = stripVTControlCharacters(line).trim();
  return text.startsWith("{") ? scoreInObject(text) : (/^score\s*[:=](.*)$/is.exec(text)?.[1]?.trim() ?? null);
}

/** Python's `json.dumps` writes NaN, and a printed dict has single quotes. Neither is JSON, and both are common. */
function scoreInObject(text: string): string | null {
  const object = (parseJson(text) ?? parseJson(fromPython(text))) as Record<string, unknown> | null;
  if (!object) return /^\{\s*["']?score["']?\s*:(.*?)\}?$/is.exec(text)?.[1]?.trim() ?? null;

  const key = Object.hasOwn(object, "score") ? "score" : Object.keys(object).find((name) => /^score$/i.test(name));
  if (key === undefined) return null;
  const score = object[key];
  return typeof score === "object" && score !== null ? "{…}" : String(score);
}

function fromPython(text: string): string {
  return text
    .replaceAll("'", '"')
    .replace(/\bnp\.\w{1,10}\(([^()]{1,40})\)/g, "$1")
    .replace(/(?<=[:,[] ?)(-?(?:nan|inf|infinity)|none|true|false)(?=[,}\]])/gi, '"$1"');
}

/** `0.83 (n=200)`, `12.5 ms` and `0.83, loss: 0.2` begin with their score. `3 / 4` and `0.8 0.9` do not. */
function withoutRemark(written: string): string {
  return /^([^\s]{0,99}\d)[,;]?\s+(?:[(±[|]|\+\/-|\p{L})/u.exec(written)?.[1] ?? written;
}
