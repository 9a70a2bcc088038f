import type { Brief } from "../../src/brief/brief.ts";
import type { Measurement } from "../../src/campaign/tasks.ts";
import { isScoreLine, readScore } from "../../src/reading/score.ts";
import { mask } from "../../src/secrets/mask.ts";
import { clipStart, oneLine } from "../../src/text/clip.ts";
import { formatDuration } from "../../src/words/format.ts";
import type { Site } from "../site.ts";

/** A checkout that is ready, and the terms on which commands run in it. */
export interface Bed {
  site: Site;
  terms: Brief["evaluation"];
  signal: AbortSignal;
  env?: Record<string, string>;
}

/** Characters of an evaluation's output that the log keeps. */
const keptOutput = 4000;

/** Runs a command that prints a score. Only a run that exits with 0 has one. */
export async function measure(bed: Bed, command: string): Promise<Measurement> {
  // The two streams are not ordered against each other, so standard error counts only where the other has no score.
  const scoreLine = { stdout: "", stderr: "" };
  const ran = await run(bed, "The evaluation", command, (line, stream) => {
    if (isScoreLine(line)) scoreLine[stream] = line;
  });
  return ran.problem ? ran : { ...ran, ...readScore(mask(scoreLine.stdout || scoreLine.stderr, bed.site.secrets)) };
}

/** Runs the estimator. The number that ends its last line is the price. */
export async function price(bed: Bed, command: string): Promise<Measurement> {
  let last = "";
  const ran = await run(bed, "The estimator", command, (line, stream) => {
    if (stream === "stdout" && line.trim()) last = line;
  });
  const reading = readScore(`score: ${last.trim().replace(/^.*[:=]\s*|^\$|[}\s]+$/g, "")}`);
  if (ran.problem) return ran;
  return "score" in reading && reading.score >= 0
    ? { ...ran, ...reading }
    : { ...ran, problem: "The estimator printed no price." };
}

/** The first gate that fails makes the candidate invalid. */
export async function passGates(bed: Bed, gates: string[]): Promise<Measurement> {
  for (const gate of gates) {
    const ran = await run(bed, `Rejected: the gate \`${oneLine(gate, 200)}\``, gate);
    if (ran.problem) return { ...ran, rejected: true };
  }
  return { score: null, problem: null, output: "", durationMs: 0, rejected: false };
}

export async function run(
  { site, terms, signal, env }: Bed,
  name: string,
  command: string,
  hear?: (line: string, stream: "stdout" | "stderr") => void,
): Promise<Measurement> {
  const startedAt = Date.now();
  const { exitCode, timedOut, output } = await (terms.network ? site.cell : site.offline).run(
    ["/bin/sh", "-c", command],
    {
      signal,
      timeoutMs: terms.timeoutMs,
      env,
      onLine(line, stream) {
        hear?.(line, stream);
        site.remark(line);
      },
    },
  );
  const exited = exitCode === null ? "was killed" : `exited with code ${exitCode}`;
  const how = timedOut ? `was ended after ${formatDuration(terms.timeoutMs)}` : exited;
  return {
    score: null,
    problem: exitCode === 0 && !timedOut ? null : `${name} ${how}.`,
    output: clipStart(mask(output, site.secrets), keptOutput),
    durationMs: Date.now() - startedAt,
    rejected: false,
  };
}
