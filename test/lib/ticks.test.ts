import fc from "fast-check";
import { expect, test } from "vitest";
import { roundTicks } from "../../lib/ticks.ts";

test("a few rising ticks hold any values, to within a rounding error", () => {
  const values = fc.array(fc.double({ noNaN: true, noDefaultInfinity: true }), { minLength: 1, maxLength: 3 });
  const holds = fc.property(values, (values) => {
    const ticks = roundTicks(values, 5);
    const [low, high] = [ticks[0], ticks.at(-1)];
    const error = (high / 2 - low / 2) * 1e-6;
    expect(ticks.length).toBeLessThan(9);
    expect(ticks.every(Number.isFinite) && error > 0).toBe(true);
    expect(values.filter((value) => value < low - error || value > high + error)).toEqual([]);
  });
  fc.assert(holds, { seed: 1, numRuns: 5000 });
});

test.each([
  [0, [0, 1]],
  [2, [0, 1, 2]],
  [37, [0, 5, 10, 15, 20, 25, 30, 35, 40]],
])("a count up to %i has whole ticks", (count, ticks) => {
  expect(roundTicks([0, count], 12, { whole: true })).toEqual(ticks);
});
