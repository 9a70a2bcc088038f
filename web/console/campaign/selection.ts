import type { JobRow } from "../../../src/views/api-shapes.ts";
import type { ExperimentJson } from "../../../src/views/shapes.ts";
import type { Tone } from "../parts/notes.tsx";

/** What the charts and the tree share. An experiment is its number, and the baseline is null. */
export interface ExperimentSelection {
  status: JobRow;
  experiments: ExperimentJson[];
  chosen: number | null;
  choose(experiment: number | null): void;
}

export function verdictTone({ verdict }: ExperimentJson): Tone {
  if (verdict === "under way") return "live";
  if (verdict === "new best") return "good";
  return verdict === "no gain" ? "plain" : "bad";
}
