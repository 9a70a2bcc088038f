export interface Axis {
  ticks: number[];
  /** From a value to a pixel. */
  place(value: number): number;
}

interface Wishes {
  from: number;
  to: number;
  ticks: number;
  whole?: boolean;
}

/** An axis over these values whose ends and ticks are round numbers. */
export function axis(values: number[], { from, to, ticks, whole = false }: Wishes): Axis {
  const least = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const most = values.reduce((a, b) => Math.max(a, b), least);
  // Values that differ only in their last bits are one value.
  const span = most - least > Math.abs(most) * 1e-9 ? most - least : Math.abs(most) / 10 || 1;
  const step = Math.max(roundStep(span / ticks), whole ? 1 : 0);
  const first = Math.floor(least / step + 1e-9);
  const count = Math.max(Math.ceil(most / step - 1e-9) - first, 1);
  return {
    ticks: Array.from({ length: count + 1 }, (_, index) => Number(((first + index) * step).toPrecision(12))),
    place: (value) => from + ((value / step - first) / count) * (to - from),
  };
}

function roundStep(rough: number): number {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10);
}
