import { createReadStream } from "node:fs";
import { lstat, rm } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Measurement } from "../../src/metrics/measurement.ts";
import { type Metric, usageOf } from "../../src/metrics/metric.ts";
import { collectOutput, maxLineLength, outputOf } from "../../src/metrics/output.ts";
import { type Results, wantedBy } from "../../src/metrics/read-metric.ts";
import { placeIn } from "../clones/place-in.ts";
import { type EvaluationContext, runCommand } from "./run-command.ts";

/** Runs a command, and gathers all that these metrics could be read from. */
export async function gatherResults(
  context: EvaluationContext,
  name: string,
  command: string,
  metrics: Metric[],
): Promise<{ ran: Measurement; results: Results }> {
  const wanted = wantedBy(metrics);
  const fileNames = [...new Set(metrics.flatMap(({ file }) => file ?? []))];
  // A file that is left from before, or that a candidate committed, must not pass for this run's.
  for (const file of fileNames) {
    const path = await placeOf(context, file);
    if (path) await rm(path, { force: true, recursive: true });
  }

  const streams = { stdout: collectOutput(wanted), stderr: collectOutput(wanted) };
  const { ran, usage } = await runCommand(context, name, command, {
    usage: metrics.flatMap((metric) => usageOf(metric) ?? []),
    onLine: (line, stream, cut) => streams[stream].push(line, cut),
  });
  for (const stream of Object.values(streams)) stream.end();

  const files: Results["files"] = new Map();
  for (const file of fileNames) {
    const path = await placeOf(context, file);
    const found = path === null ? null : await lstat(path).catch(() => null);
    if (!path || !found?.isFile()) continue;
    const content = await text(createReadStream(path, { end: maxLineLength }));
    files.set(file, outputOf(content, wanted, { cut: found.size > maxLineLength }));
  }
  return { ran, results: { ...streams, files, usage } };
}

function placeOf({ clone, brief }: EvaluationContext, file: string): Promise<string | null> {
  return placeIn(clone, join(brief.workdir ?? ".", file));
}
