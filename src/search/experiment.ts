import { z } from "zod";
import type { Measurement } from "../campaign/tasks.ts";

/** One idea on one branch. Each field is null until its step is done. */
export interface Experiment {
  number: number;
  /** Null when it was cut from the baseline. */
  parent: number | null;
  parentCommit: string;
  tasks: number[];
  idea: string | null;
  /** The tip of its branch: the implementer's last counted save. */
  commit: string | null;
  submission: Submission | null;
  measurement: Measurement | null;
  judgement: Judgement | null;
  closed: boolean;
}

/** What the implementer said of its finished work. None of it is believed. */
export const Submission = z.object({
  summary: z.string(),
  claimedScore: z.number().nullable(),
  difficulties: z.string(),
});
export type Submission = z.infer<typeof Submission>;

export const Judgement = z.object({
  feedback: z.string(),
  /** False voids the measurement. */
  valid: z.boolean(),
  /** Counts only when the brief has no numeric target. */
  goalMet: z.boolean(),
});
export type Judgement = z.infer<typeof Judgement>;

export function branchOf(experiment: number): string {
  return `generic_exp_${experiment}`;
}
