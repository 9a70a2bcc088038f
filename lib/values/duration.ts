import { InputError, quote } from "../errors/input-error.ts";
import { readNumber } from "./number.ts";

const units: [names: RegExp, ms: number][] = [
  [/^(ms|milliseconds?)$/i, 1],
  [/^(s|secs?|seconds?)$/i, 1000],
  [/^(m|mins?|minutes?)$/i, 60_000],
  [/^(h|hrs?|hours?)$/i, 3_600_000],
  [/^(d|days?)$/i, 86_400_000],
  [/^(w|weeks?)$/i, 604_800_000],
];
const year = 365 * 86_400_000;
const part = /(\d+(?:[.,]\d+)?|\.\d+)\s*([a-z]+)(?:\s*,)?\s*(?:and\s+)?/gy;

/** Reads `1h 30m`, `90min` or `1.5 hours` as milliseconds. */
export function readDuration(written: string): number {
  const text = written.trim().toLowerCase();
  if (text.length > 100) throw notADuration(text);
  refuseWithoutUnit(text);

  const parts = [...text.matchAll(part)];
  if (parts.map(([whole]) => whole).join("") !== text) throw notADuration(text);

  let total = 0;
  for (const [, amount = "", name = ""] of parts) {
    const unit = unitMs(name);
    if (unit === null) throw notADuration(text);
    total += Math.round(readNumber(amount) * unit);
  }
  if (total > 0 && total <= year) return total;
  throw new InputError(`${quote(text)} is out of range. Give a time above zero and up to 365d.`);
}

export function unitMs(name: string): number | null {
  return units.find(([names]) => names.test(name))?.[1] ?? null;
}

function refuseWithoutUnit(text: string): void {
  const [, first, second] = /^(\d+(?:[.,]\d+)?)(?::(\d\d))?$/.exec(text) ?? [];
  if (!first) return;
  const readings = second
    ? `${first}h ${second}m or ${first}m ${second}s`
    : `${first}s (seconds), ${first}m (minutes) or ${first}h (hours)`;
  throw new InputError(`${quote(text)} is ambiguous: it could mean ${readings}. Write the one you mean.`);
}

function notADuration(text: string): InputError {
  return new InputError(`${quote(text)} is not a length of time. Write it like 45s, 90min, 1h 30m or 2d.`);
}
