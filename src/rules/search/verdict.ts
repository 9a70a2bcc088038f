import type { Estimate } from "../../metrics/statistics.ts";

export interface Verdict {
  verdict: "gain" | "no_measurable_gain" | "unconfirmed";
  /** Why it is not `gain`. */
  reason: string | null;
}

/** What can be said of the delivered candidate against the baseline. */
export interface Gain extends Verdict {
  /** From the closing comparison, if there was one. */
  fresh: { runs: number; candidate: Estimate; baseline: Estimate | null; difference: Estimate | null } | null;
}

export const gained: Verdict = { verdict: "gain", reason: null };
export const noGain = (reason: string): Verdict => ({ verdict: "no_measurable_gain", reason });
export const unconfirmed = (reason: string): Verdict => ({ verdict: "unconfirmed", reason });
export const noLead = noGain("No experiment did better than the baseline.");
