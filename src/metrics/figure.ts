import { z } from "zod";
import { InputError, quote } from "../../lib/errors/input-error.ts";
import { readNumber } from "../../lib/values/number.ts";
import type { Decimal } from "./metric.ts";
import { convert, isKnownUnit, kindOf } from "./units.ts";

/** A number, with its unit if it has one. */
export const Figure = z.object({ value: z.number(), unit: z.string().nullable() });
export type Figure = z.infer<typeof Figure>;

/** How NumPy, PyTorch and Python's own types print one number: `np.float64(0.97)`, `tensor(0.83, device='cuda:0')`. */
const wrapped = /^[A-Za-z][\w.]{0,30}\(\s*\[?\s*['"]?([^\s,'"()[\]]{1,60})['"]?\s*\]?\s*(?:,\s*\w+=[^()]{0,200})?\)/;
const number = /^[-+−–]?(?:\d(?:[\d.,_'’]|\s(?=\d{3}(?!\d)))*(?<=\d)\.?|\.\d+)(?:e[-+]?\d+)?/i;
const spread = /^\s*(?:±|\+\/-|\+-)\s*[\d.,]+(?:e[-+]?\d+)?/i;
const unitWord = /^\s*((?:[kKMG] )?[\p{L}%]*\/\p{L}+|[\p{L}%]+)/u;
/** What may follow a figure: punctuation, a remark in brackets, or words. Another number may not. */
const remark =
  /^(?:$|[,;]?\s*[([|})\]±]|[,;.]$|[,;]?\s+(?:\+\/?-|(?:[-–—]\s+)?[\p{L}\p{S}\p{Emoji_Presentation}])|[,;]\s*['"\p{L}])/u;
const oneGroup = /^[-+−–]?[1-9]\d{0,2},\d{3}$/;
const verdictWords = /^(pass(ed)?|fail(ed)?|ok|done|good|bad|best|new|better|worse|improved|final|total)$/i;

/** Reads the figure that a text begins with, or throws an InputError. `1,234` is read only where `decimal` is known. */
export function readFigure(written: string, decimal?: Decimal): Figure {
  const whole = written.trim().slice(0, 400);
  const text = wrapped.exec(whole)?.[1] ?? whole.replace(/^(["'])(.*?)\1/, "$2").replace(/^(?:US)?\$(?=\d)/, "");
  if (/^[-+]?(nan|inf|infinity)\b/i.test(text)) {
    throw new InputError(`${quote(text)} cannot be ranked. It must be a finite number.`);
  }

  let { figure, rest } = readFirst(text, decimal);
  // A time may come in parts, as in `1 min 5 s` and `0m1.234s`.
  while (kindOf(figure.unit) === "time" && kindOf(/^\s?\d[\d.,]*\s?(\p{L}+)/u.exec(rest)?.[1] ?? null) === "time") {
    const next = readFirst(rest.trimStart(), decimal);
    const larger = convert(figure.value, figure.unit, next.figure.unit);
    if (larger === null || (convert(1, figure.unit, next.figure.unit) ?? 0) <= 1) break;
    figure = { value: larger + next.figure.value, unit: next.figure.unit };
    rest = next.rest;
  }
  // In `1 min 5` the last number is a part of the figure. In `12 ms, 3 runs` it begins a remark.
  const hasLoosePart = (convert(1, figure.unit, "min") ?? 0) >= 1 && /^\s?[\d.]+$/.test(rest);
  const hasEnded = /^\S*\d\s+\p{L}/u.test(text) || (figure.unit !== null && /^(?:[,;:.]\s|\s+[^\s/])/.test(rest));
  if (!hasLoosePart && (hasEnded || remark.test(rest.replace(spread, "").replace(/^%/, "")))) return figure;
  throw notANumber(text);
}

/** What a figure shows of how its program writes numbers. */
export function decimalIn(written: string): Decimal | undefined {
  const [digits = ""] = number.exec(written.trim().slice(0, 400)) ?? [];
  if (oneGroup.test(digits)) return undefined;
  if (/,\d{3},|\.\d/.test(digits) && !/\.\d+[.,]\d/.test(digits)) return "point";
  if (/[.,]\d/.test(digits)) return "comma";
  // A program that gave hundreds with no decimals does not go on to give three of them.
  return /^\D?\d{3}$/.test(digits) ? "point" : undefined;
}

/** Null for a text that does not begin with a figure. */
export function figureIn(written: string, decimal?: Decimal): Figure | null {
  try {
    return readFigure(written, decimal);
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

/** Reads a figure that a person typed as a limit, such as `20 ms`. Nothing may follow it. */
export function readLimit(written: string): Figure {
  const figure = readFigure(written);
  if (/^[^\p{L}%]+(e[-+]?\d+)?\s*([\p{L}%/]+(\s?[\d.,]+\s?\p{L}+)*)?$/iu.test(written.trim())) {
    if (figure.unit !== null && isKnownUnit(figure.unit)) return figure;
    if (figure.unit === null) return { value: readNumber(written), unit: null };
  }
  throw new InputError(`${quote(written)} is not a number. Write it like 0.85, 20 ms or 12 MB.`);
}

function readFirst(text: string, decimal?: Decimal): { figure: Figure; rest: string } {
  const [digits] = number.exec(text) ?? [];
  if (!digits) throw notANumber(text);
  const isSettled = decimal && oneGroup.test(digits);
  const value = readNumber(isSettled ? digits.replace(",", decimal === "point" ? "" : ".") : digits);

  // In `12 ± 3 ms` the unit follows the spread. In `171 ±2%` the percent sign is the spread's own.
  const after = text.slice(digits.length);
  const afterSpread = after.replace(spread, "");
  const rest = afterSpread !== after && /^\s*%/.test(afterSpread) ? after : afterSpread;
  const [matched = "", word] = unitWord.exec(rest) ?? [];
  const beyond = rest.slice(matched.length);
  return word && isUnit(word, beyond)
    ? { figure: { value, unit: word }, rest: beyond }
    : { figure: { value, unit: null }, rest };
}

/** A word that is no known unit is one only when it stands alone: in `0.83 on the test set` it begins a remark. */
function isUnit(word: string, beyond: string): boolean {
  if (/^\s*[:=]|^[_-]\w/.test(beyond) || word.length > 20) return false;
  return isKnownUnit(word) || (/^\s*($|[,;([|±]|\+\/?-)/.test(beyond) && !verdictWords.test(word));
}

function notANumber(text: string): InputError {
  return new InputError(`${quote(text)} is not a number. Write it like 12, 0.85 or 1e-4.`);
}
