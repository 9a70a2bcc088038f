/** A unit's kind, and its size in that kind's base unit. */
interface Scale {
  kind: string;
  size: number;
}

const prefixes: Record<string, number> = { k: 1e3, K: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15 };

const named: [names: RegExp, kind: string, size: number][] = [
  [/^(ps|picoseconds?)$/, "time", 1e-12],
  [/^(ns|nsecs?|nanoseconds?)$/i, "time", 1e-9],
  [/^([µμu]s|[µμu]secs?|microseconds?)$/i, "time", 1e-6],
  [/^(ms|msecs?|millis|milliseconds?)$/i, "time", 1e-3],
  [/^(s|secs?|seconds?)$/i, "time", 1],
  [/^(m|[mM]ins?|[mM]inutes?)$/, "time", 60],
  [/^(h|hrs?|hours?)$/i, "time", 3600],
  [/^(d|days?)$/, "time", 86_400],
  [/^(%|percent)$/i, "percent", 1],
];

/** Two figures can be compared when their units are of one kind. Null when they are not. */
export function convert(value: number, from: string | null, to: string | null): number | null {
  if (from === to) return value;
  const [source, wanted] = [scaleOf(from ?? ""), scaleOf(to ?? "")];
  // Rounded, or 1.9 s would come out as 1899.9999999999998 ms.
  return source.kind === wanted.kind ? Number(((value * source.size) / wanted.size).toPrecision(15)) : null;
}

/** `time`, `size`, `percent`, a rate such as `size/time`, or else the stem of the word itself. */
export function kindOf(unit: string | null): string {
  return scaleOf(unit ?? "").kind;
}

export function isKnownUnit(word: string): boolean {
  return word.includes("/") || /^(time|size|percent|\/time|size\/time|)$/.test(kindOf(word));
}

/** A time, a size, a percentage, or a rate with one of those in it. A path such as `dist/index` is none. */
export function isMeasure(word: string): boolean {
  return /(^|\/)(time|size|percent)($|\/)/.test(kindOf(word));
}

/** An ordinary word, such as `tests` or `slow`. Unlike `mW` or `million`, it says nothing about a number's scale. */
export function isPlainWord(word: string): boolean {
  const scales = /^(hundred|thousand|dozen|[a-z]+illion|(nano|micro|milli|centi|kilo|mega|giga|tera).+)s?$/i;
  const isSymbol = /^[kKMGTP](FLOP|[fF]lop|OPS|ops?$|IPS)/.test(word);
  return /^(\p{L}\p{Ll}{2,}|\p{Lu}{4,})$/u.test(word) && !isKnownUnit(word) && !scales.test(word) && !isSymbol;
}

/** The unit that ends a name such as `predict_ms`. */
export function unitInName(name: string): string | null {
  const suffix = /[_ (]([a-zµ]+)\)?$/i.exec(name)?.[1];
  return suffix && ["time", "size"].includes(kindOf(suffix)) ? suffix : null;
}

function scaleOf(unit: string): Scale {
  const bits = /^([kKMGT]?)(?:bps|bits?\/s(?:ec)?)$/.exec(unit) ?? /^([KMGT])b\/s$/.exec(unit);
  if (bits) return { kind: "size/time", size: sizeOf(bits[1]) / 8 };
  const hertz = /^([kMG]?)[Hh]z$/.exec(unit);
  if (hertz) return { kind: "/time", size: sizeOf(hertz[1]) };

  const [over = "", under] = unit.split("/", 2);
  const top = simpleScale(over);
  if (under === undefined) return top;
  const bottom = simpleScale(under);
  return { kind: `${top.kind}/${bottom.kind}`, size: top.size / bottom.size };
}

function simpleScale(unit: string): Scale {
  if (unit === "" || Object.hasOwn(prefixes, unit)) return { kind: "", size: sizeOf(unit) };
  const known = named.find(([names]) => names.test(unit));
  if (known) return { kind: known[1], size: known[2] };

  const [bytes, prefix = "", binary] = /^([kmgt]?)(i?)(?:b|bytes?)$/i.exec(unit) ?? [];
  if (bytes) return { kind: "size", size: (binary ? 1024 : 1000) ** " kmgt".indexOf(prefix.toLowerCase() || " ") };

  // Any other word stands for itself, so `1 op` and `2 ops` agree, and `1.2k ops` or `3 GFLOPS` are scaled.
  const [, multiple, word = unit] = /^([kKMGTP])(?: |(?=W|J$|FLOP|[fF]lop|ops?$))(.+)$/.exec(unit) ?? [];
  return { kind: singular(word.toLowerCase()), size: sizeOf(multiple) };
}

/** Only ever compared, so it need not be spelled rightly: `entry` and `entries` both give `entri`. */
function singular(word: string): string {
  return word.replace(/(?<=..)(e?s|e)$/, "").replace(/y$/, "i");
}

function sizeOf(prefix = ""): number {
  return prefixes[prefix] ?? 1;
}
