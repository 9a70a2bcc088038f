import type { Measurement } from "../../src/campaign/tasks.ts";
import { isScoreLine, readScore } from "../../src/reading/score.ts";
import { mask } from "../../src/secrets/mask.ts";
import { clipStart } from "../../src/text/clip.ts";
import { formatDuration } from "../../src/words/format.ts";
import type { Finished } from "../sandbox/sandbox.ts";
import type { Site } from "../site.ts";

/** Characters of an evaluation's output that the log keeps. */
const keptOutput = 4000;

/** Runs a command that prints a score. Only a run that exits with 0 has one. */
export async function measure(
  site: Site,
  command: string,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Measurement> {
  const startedAt = Date.now();
  // The two streams are not ordered against each other, so standard error counts only where the other has no score.
  const scoreLine = { stdout: "", stderr: "" };
  const finished = await site.cell.run(["/bin/sh", "-c", command], {
    signal,
    timeoutMs,
    onLine(line, stream) {
      if (isScoreLine(line)) scoreLine[stream] = line;
      site.remark(line);
    },
  });

  const failure = failureOf(finished, timeoutMs);
  const reading = failure ? { problem: failure } : readScore(mask(scoreLine.stdout || scoreLine.stderr, site.secrets));
  return {
    score: "score" in reading ? reading.score : null,
    problem: "problem" in reading ? reading.problem : null,
    output: clipStart(mask(finished.output, site.secrets), keptOutput),
    durationMs: Date.now() - startedAt,
  };
}

function failureOf({ exitCode, timedOut }: Finished, timeoutMs: number): string | null {
  if (timedOut) return `The evaluation was ended after ${formatDuration(timeoutMs)}.`;
  if (exitCode === 0) return null;
  return exitCode === null ? "The evaluation was killed." : `The evaluation exited with code ${exitCode}.`;
}
