const keyed = /^\s*(?:"([^"]*)"|'([^']*)'|([\w$.@/-]+))\s*:([\s\S]*)$/;
const maxDepth = 4;

/** How many brackets a line leaves open, less those that it closes. */
export function bracketsOpened(line: string): number {
  let opened = 0;
  for (const [found] of punctuationIn(line)) opened += depthChange(found);
  return opened;
}

/** Each value as it was written, under its key. A nested key is dotted, as in `val.loss`. Lists are not entered. */
export function entriesIn(text: string, json: unknown): [path: string[], written: string][] {
  return json === null ? looseEntries(text, []) : jsonEntries(json, []);
}

/** The value at a dotted path. A number picks from a list, and a negative one from its end. A key may hold dots. */
export function valueAt(json: unknown, path: string): unknown {
  const steps = path
    .replace(/\[(-?\d+)\]/g, ".$1")
    .replace(/^\$?\./, "")
    .split(".");
  let value = json;
  while (steps.length > 0) {
    if (typeof value !== "object" || value === null) return undefined;
    const within = value as Record<string, unknown>;
    if (Array.isArray(within) && /^-?\d+$/.test(steps[0] ?? "")) {
      value = within.at(Number(steps.shift()));
      continue;
    }
    const length = steps.findIndex((_, last) => Object.hasOwn(within, steps.slice(0, last + 1).join("."))) + 1;
    if (length === 0) return undefined;
    value = within[steps.splice(0, length).join(".")];
  }
  return value;
}

export function asWritten(value: unknown): string {
  return typeof value === "object" && value !== null ? "{…}" : String(value);
}

function jsonEntries(json: unknown, above: string[]): [string[], string][] {
  if (typeof json !== "object" || json === null || Array.isArray(json) || above.length >= maxDepth) return [];
  return Object.entries(json).flatMap(([key, value]): [string[], string][] => [
    [[...above, key], asWritten(value)],
    ...jsonEntries(value, [...above, key]),
  ]);
}

/** Splits at the commas and line ends of the outermost braces, and passes over whatever else the values hold. */
function looseEntries(text: string, above: string[]): [string[], string][] {
  if (!text.startsWith("{") || above.length >= maxDepth) return [];
  const pieces: string[] = [];
  let depth = 0;
  let start = 1;
  for (const [found, index] of punctuationIn(text)) {
    depth += depthChange(found);
    if (depth === 0 || (depth === 1 && (found === "," || found === "\n"))) {
      pieces.push(text.slice(start, index));
      start = index + 1;
    }
    if (depth === 0) break;
  }
  return pieces.flatMap((piece): [string[], string][] => {
    const [, doubleQuoted, singleQuoted, bare, rest = ""] = keyed.exec(piece) ?? [];
    const key = doubleQuoted ?? singleQuoted ?? bare;
    if (key === undefined) return [];
    const written = rest.trim();
    return [[[...above, key], written.slice(0, 400)], ...looseEntries(written, [...above, key])];
  });
}

/** The brackets, commas and line ends outside strings. A quote that its line does not close begins no string. */
function* punctuationIn(text: string): Generator<[found: string, index: number]> {
  // Without this, each of a line's many unclosed quotes would be followed to the line's end.
  const unclosedUntil = { '"': 0, "'": 0 };
  for (let index = 0; index < text.length; index++) {
    const found = text.charAt(index);
    if ("()[]{},\n".includes(found)) yield [found, index];
    if ((found !== '"' && found !== "'") || index < unclosedUntil[found]) continue;
    let end = index + 1;
    while (end < text.length && text[end] !== found && text[end] !== "\n") {
      end += text[end] === "\\" && text[end + 1] !== "\n" ? 2 : 1;
    }
    if (text[end] === found) index = end;
    else unclosedUntil[found] = end;
  }
}

function depthChange(found: string): number {
  return "([{".includes(found) ? 1 : -Number(")]}".includes(found));
}
