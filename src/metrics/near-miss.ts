import { quote } from "../../lib/errors/input-error.ts";
import { oneLine } from "../../lib/text/clip.ts";
import { figureIn } from "./figure.ts";
import type { NamedValue } from "./named-values.ts";
import { type Output, plainName } from "./output.ts";

/** Quotes the line that comes closest to giving a name, with the `metric` that would read it. */
export function nearMiss(name: string, outputs: Output[], hide: (text: string) => string): string | null {
  const isAlike = (text: string): boolean => plainName(text).includes(plainName(name));
  const named = outputs
    .flatMap((output) => output.allNamed())
    .filter(({ written, line }) => figureIn(written) && hide(line) === line);
  const suggest = (found: NamedValue): string =>
    `It printed ${quote(found.line)}, which \`metric: ${found.name}\` reads.`;
  const alike = named.findLast((found) => isAlike(found.name));
  if (alike) return suggest(alike);

  const lines = outputs.toReversed().flatMap((output) => output.text().slice(-20_000).split("\n"));
  const line = lines.findLast((each) => each.length < 300 && isAlike(each) && /\d/.test(each));
  if (!line) return named[0] ? suggest(named[0]) : null;
  const pattern = patternFor(name, hide(line));
  const fix = pattern
    ? `If the number beside that word is the one, write \`metric: { name: ${name}, pattern: '${pattern}' }\`.`
    : "To read one of its numbers, give `metric` a `pattern` with a group around that number.";
  return `It printed ${quote(oneLine(hide(line), 200))}. ${fix}`;
}

/** Null where the line leaves it open which of its numbers goes with the name. */
function patternFor(name: string, line: string): string | null {
  const match = new RegExp(name.replace(/[^\p{L}\d]/gu, "."), "iu").exec(line);
  if (!match) return null;
  const word = match[0].replace(/[^\p{L}\d_ -]/gu, ".");
  const [before, after] = [line.slice(0, match.index), line.slice(match.index + match[0].length)];
  const isNext = /^[\s:=]*-?\.?\d/.test(after);

  // In `57 passed in 12.3s` the number leads. In `epoch 3 loss 0.2` it belongs to the word before it.
  if (/(^\s*|[=,;:|] +)\d[\d.,]* $/.test(before)) return isNext ? null : String.raw`(\d[\d.,]*) ${word}`;
  const numbers = after.match(/-?\.?\d\S*/g) ?? [];
  const isOnlyOne = numbers.length === 1 && !/\d\s*$/.test(before);
  return (isNext || isOnlyOne) && figureIn(numbers[0] ?? "") ? String.raw`${word}[^\d\n]*?(-?\.?\d\S*)` : null;
}
