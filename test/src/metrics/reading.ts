import { outputOf } from "../../../src/metrics/output.ts";
import { namedFigures, readMetric, wantedBy } from "../../../src/metrics/read-metric.ts";

export type Printed = string | { stdout?: string; stderr?: string; files?: Record<string, string> };

export function resultsOf(printed: Printed, metric = { name: "score" }) {
  const { stdout = "", stderr = "", files = {} } = typeof printed === "string" ? { stdout: printed } : printed;
  const read = (text: string) => outputOf(text, wantedBy([metric]));
  const written = Object.entries(files).map(([name, text]) => [name, read(text)] as const);
  return { stdout: read(stdout), stderr: read(stderr), files: new Map(written), usage: {} };
}

/** What a metric reads in a run: `0.83`, `420 ms`, or the problem. Given a baseline, it is read as that was. */
export async function reads(printed: Printed, { metric = { name: "score" }, baseline = null } = {}) {
  const fixed = baseline === null ? null : (await readMetric(metric, resultsOf(baseline, metric))).reading;
  const read = await readMetric(metric, resultsOf(printed, metric), { fixed });
  if ("problem" in read) return read;
  return read.figure.unit === null ? read.figure.value : `${read.figure.value} ${read.figure.unit}`;
}

export const figuresIn = (printed: Printed) => namedFigures(resultsOf(printed));
