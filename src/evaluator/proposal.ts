import { z } from "zod";
import type { Measurement } from "../campaign/tasks.ts";

/** The evaluator in force. Version 0 means that there is none yet. */
export interface Evaluator {
  version: number;
  /** Holds its files, at the protected paths. Null means the seed's own. */
  commit: string | null;
  measures: string | null;
}

/** A draft of the first evaluator, or a change to the one in force. */
export const Proposed = z.object({
  commit: z.string(),
  evaluate: z.string(),
  direction: z.enum(["maximize", "minimize"]),
  /** What it measures, or for a change the evidence, in the agent's words. */
  case: z.string(),
  /** The change to the protected paths, as the worker read it from git. */
  diff: z.string(),
});
export type Proposed = z.infer<typeof Proposed>;

export interface Proposal extends Proposed {
  /** The version that it would replace. */
  over: number;
  baseline: Measurement | null;
  /** The question that puts it to the owner. */
  item: number | null;
  state: "pending" | "accepted" | "refused";
}
