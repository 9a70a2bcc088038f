import { formatScore } from "../../lib/text/format.ts";
import { readLimit } from "./figure.ts";
import { formatChange, withUnit } from "./format.ts";
import { byName, type Check, type Measurement } from "./measurement.ts";
import type { Guard } from "./metric.ts";
import { mean, pValue, standardError, tStatistic } from "./statistics.ts";
import { convert, unitInName } from "./units.ts";

/** A run of a candidate, and the baseline's run beside it. That is null when the baseline gives no score. */
export interface Pair {
  candidate: Measurement;
  rival: Measurement | null;
}

export interface GuardCheck extends Check {
  /** Whether more runs are unlikely to change it. */
  isClear: boolean;
}

/** A mean may be past its limit by this many standard errors of its own, and of the baseline's or this share of itself. */
const allowance = { own: 2, baseline: 4, share: 0.01 };
const clearly = { kept: 0.02, broken: 0.005 };

export function checkGuard(guard: Guard, pairs: Pair[]): GuardCheck {
  const { name } = guard;
  const failed = (detail: string): GuardCheck => ({ name, passed: false, detail, isClear: true });
  const lacking = pairs.find(({ candidate }) => !byName(candidate.metrics, name))?.candidate;
  if (lacking) return failed(byName(lacking.unread, name) ?? "The evaluation gave no such figure.");

  const unit = byName(pairs[0]?.candidate.metrics, name)?.unit ?? null;
  const valuesOf = (side: keyof Pair): number[] =>
    pairs.flatMap((pair) => byName(pair[side]?.metrics, name)?.value ?? []);
  const [values, baselines] = [valuesOf("candidate"), valuesOf("rival")];
  if (guard.worseBy !== undefined && baselines.length < pairs.filter(({ rival }) => rival).length) {
    return failed("The baseline gave no such figure to compare it with.");
  }

  const rooms = roomsOf(guard, unit, values, baselines);
  if (rooms.flat().some(Number.isNaN)) return failed(cannotConvert(guard, unit));
  // The baseline's noise caps the allowance, or a candidate could pass by being erratic.
  const cap = Math.max(allowance.baseline * standardError(baselines) || 0, allowance.share * Math.abs(mean(values)));
  const passed = rooms.every((room) => tStatistic(room) >= -allowance.own && mean(room) >= -cap);
  const isClear = passed
    ? rooms.every((room) => room.every((each) => each === 0) || pValue(room) < clearly.kept)
    : rooms.some((room) => 1 - pValue(room) < clearly.broken);
  const figure =
    baselines.length > 0
      ? formatChange(mean(baselines), mean(values), unit)
      : withUnit(formatScore(mean(values)), unit);
  const byNoise = passed && rooms.some((room) => mean(room) < 0) ? ", passed within its noise" : "";
  return { name, passed, detail: `${figure} (${limitsOf(guard)}${byNoise})`, isClear };
}

/** Why no candidate could pass a guard, when its limit and the figure of this run are in units of different kinds. */
export function unitMisfit(guard: Guard, run: Measurement): string | null {
  const figure = byName(run.metrics, guard.name);
  const rooms = figure ? roomsOf(guard, figure.unit, [figure.value], [figure.value]).flat() : [];
  return figure && rooms.some(Number.isNaN) ? `The guard on ${guard.name}: ${cannotConvert(guard, figure.unit)}` : null;
}

function cannotConvert(guard: Guard, unit: string | null): string {
  const fix = unit ? "Write the limit in that unit." : "Give the guard the `unit` that its figure is in.";
  return `It ${unit ? `is in ${unit}` : "has no unit"}, which its ${limitsOf(guard)} cannot be converted to. ${fix}`;
}

/** `limit 20`, `limit +5%`, `at least 0.95`. */
export function limitsOf({ min, max, worseBy, direction }: Guard): string {
  const limits = [
    min !== undefined && `at least ${min}`,
    max !== undefined && `limit ${max}`,
    worseBy !== undefined && `limit ${direction === "maximize" ? "-" : "+"}${worseBy}`,
  ];
  return limits.filter(Boolean).join(", ");
}

/** For each limit, how far inside it each run was. NaN where a limit's unit does not fit the figure's. */
function roomsOf(guard: Guard, unit: string | null, values: number[], baselines: number[]): number[][] {
  const { min, max, worseBy, direction, name } = guard;
  const amount = (limit: number | string): number => {
    if (typeof limit === "number") return limit;
    const given = readLimit(limit);
    return convert(given.value, given.unit ?? unit, unit ?? unitInName(name)) ?? Number.NaN;
  };
  const againstBaseline = (allowed: number | string): number[] =>
    baselines.map((baseline, index) => {
      const step = String(allowed).endsWith("%")
        ? (Math.abs(baseline) * Number.parseFloat(String(allowed))) / 100
        : amount(allowed);
      const value = values[index] ?? Number.NaN;
      return direction === "maximize" ? below(baseline - step, value) : below(value, baseline + step);
    });
  return [
    min === undefined ? [] : values.map((value) => below(amount(min), value)),
    max === undefined ? [] : values.map((value) => below(value, amount(max))),
    worseBy === undefined ? [] : againstBaseline(worseBy),
  ].filter((room) => room.length > 0);
}

/** Rounded, or a figure that is exactly at its limit could be turned away by a sum's last bit. */
function below(low: number, high: number): number {
  return Number(high.toPrecision(14)) - Number(low.toPrecision(14));
}
