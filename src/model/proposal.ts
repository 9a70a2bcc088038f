import { z } from "zod";
import { Brief } from "../brief/brief.ts";
import type { Measurement } from "../metrics/measurement.ts";
import type { Campaign } from "./campaign.ts";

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
  /** For a draft: the whole brief, or why it could not be read. */
  brief: Brief.optional(),
  problem: z.string().optional(),
  /** The same commit with the brief written to its file, for an owner who wants to keep it. */
  commitWithBrief: z.string().optional(),
});
export type Proposed = z.infer<typeof Proposed>;

export interface Proposal extends Proposed {
  /** The version that it would replace. */
  over: number;
  baseline: Measurement | null;
  gates: Measurement | null;
  /** The question that puts it to the owner. */
  item: number | null;
  state: "pending" | "accepted" | "refused";
}

/** The brief that runs go by: while there is no evaluator yet, that of the latest draft. */
export function briefInForce({ brief, evaluator, proposals }: Campaign): Brief {
  const draft = evaluator.version === 0 ? proposals.at(-1) : undefined;
  return draft ? withDraft(brief, draft) : brief;
}

/** A resume may have changed the limits since the draft was made. */
export function withDraft(brief: Brief, { brief: drafted, evaluate, direction }: Proposed): Brief {
  const { budget, search, target, targetUnit, cost } = brief;
  return { ...(drafted ?? brief), evaluate, direction, budget, search, target, targetUnit, cost };
}
