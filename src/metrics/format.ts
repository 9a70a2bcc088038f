import { formatScore } from "../../lib/text/format.ts";

export type WriteFigure = (value: number) => string;

const maxDigits = 12;

/** Writes figures of one metric with their unit, and with enough digits to tell these values apart. */
export function figureWriter(unit: string | null, values: (number | null | undefined)[] = []): WriteFigure {
  const known = values.filter((value) => value != null);
  const distinct = (digits: number): number => new Set(known.map((value) => formatScore(value, digits))).size;
  const all = distinct(maxDigits);
  let digits = 6;
  while (distinct(digits) < all) digits += 1;
  return (value) => withUnit(formatScore(value, digits), unit);
}

export function withUnit(number: string, unit: string | null): string {
  return unit === null ? number : `${number}${unit === "%" ? "" : " "}${unit}`;
}

/** `61 → 64 MB`. Four digits say enough of a figure that stands beside its baseline, unless the two then look equal. */
export function formatChange(before: number, after: number, unit: string | null): string {
  let digits = 4;
  while (digits < maxDigits && before !== after && formatScore(before, digits) === formatScore(after, digits)) digits++;
  return withUnit(`${formatScore(before, digits)} → ${formatScore(after, digits)}`, unit);
}

/** `133%`, `2.5%`, `0.00023%`. */
export function formatPercent(percent: number): string {
  return `${formatScore(percent, 2)}%`;
}

/** The improvement over the baseline, positive when better. Null for a baseline of zero. */
export function percentGained(direction: "maximize" | "minimize", baseline: number, score: number): number | null {
  if (baseline === 0) return null;
  const gained = direction === "maximize" ? score - baseline : baseline - score;
  return Number(((100 * gained) / Math.abs(baseline)).toPrecision(12));
}
