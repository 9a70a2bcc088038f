import { z } from "zod";

/** How a program writes decimals, which settles whether `1,234` is above a thousand. */
const Decimal = z.enum(["point", "comma"]);
export type Decimal = z.infer<typeof Decimal>;

/**
 * Where a name stands. `top` begins a line or is a key of a record on a line of its own, `object` is a key of any other
 * object that begins a line, `inline` comes later in a line, and `nested` is under another name.
 */
export const Place = z.enum(["top", "object", "inline", "nested"]);
export type Place = z.infer<typeof Place>;

/** Says which figure to read. With only a name, it is the one that the output calls so. */
export const Metric = z.object({
  name: z.string(),
  pattern: z.string().optional(),
  /** Read in the place of the output. */
  file: z.string().optional(),
  path: z.string().optional(),
  /** What a bare number is in, and what any other unit is converted to. */
  unit: z.string().optional(),
  decimal: Decimal.optional(),
});
export type Metric = z.infer<typeof Metric>;

/** A number, or a text with a unit such as `20 ms`. */
const Limit = z.union([z.number(), z.string()]);

/** A figure that must stay within limits. */
export const Guard = Metric.extend({
  min: Limit.optional(),
  max: Limit.optional(),
  /** Against the baseline: a share of it such as `5%`, or an amount. */
  worseBy: Limit.optional(),
  /** For `worseBy`. Default: minimize. */
  direction: z.enum(["maximize", "minimize"]).optional(),
  /** A command of its own, which runs after the evaluation. */
  evaluate: z.string().optional(),
});
export type Guard = z.infer<typeof Guard>;

/** How a score was read. The baseline's is kept, and every later run is read in the same way. */
export const Reading = z.object({
  /** Where the figure was. Of several places, the first counts. */
  sources: z.array(z.enum(["stdout", "stderr", "file", "kapso"])),
  /** Whether it was an output of one number, with no name. */
  bare: z.boolean(),
  unit: z.string().nullable(),
  decimal: Decimal.optional(),
  /** How many times the figure was given, in a place that counts as much as `place`. */
  times: z.number().optional(),
  place: Place.optional(),
});
export type Reading = z.infer<typeof Reading>;

/** Where the baseline left no reading, a later run fixes it. Only the baseline may say how often a figure is given. */
export function withoutCounts(readings: Record<string, Reading> = {}): Record<string, Reading> {
  return Object.fromEntries(Object.entries(readings).map(([name, { times: _times, ...reading }]) => [name, reading]));
}

export const defaultMetric: Metric = { name: "score" };

/** What Kapso itself measures around a command, with the unit of each. */
export const usageUnits = { wall_time: "s", cpu_time: "s", peak_memory: "MB" } as const;
export type UsageName = keyof typeof usageUnits;

export function usageOf({ name, pattern, file, path }: Metric): UsageName | null {
  return !pattern && !file && !path && Object.hasOwn(usageUnits, name) ? (name as UsageName) : null;
}

/** The name under which the hold-out's reading is kept. */
export const holdoutName = "(hold-out)";
