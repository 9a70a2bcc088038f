import type { Brief } from "../brief/brief.ts";
import type { Campaign } from "../campaign/campaign.ts";
import type { Experiment } from "./experiment.ts";

/** A finished experiment whose measurement stands. */
export interface Candidate {
  number: number;
  commit: string;
  score: number;
}

/** The best valid candidate, the earliest among equals. It may be worse than the baseline. */
export function bestCandidate(campaign: Campaign): Candidate | null {
  let best: Candidate | null = null;
  for (const experiment of campaign.experiments) {
    const score = scoreOf(experiment);
    if (score === null || (best && !isBetter(campaign.brief, score, best.score))) continue;
    best = { number: experiment.number, commit: experiment.commit ?? experiment.parentCommit, score };
  }
  return best;
}

/** What to build on: the best candidate, or null while the baseline is better. */
export function bestSoFar(campaign: Campaign): Candidate | null {
  const best = bestCandidate(campaign);
  const baseline = campaign.baseline?.score ?? null;
  return best && baseline !== null && isBetter(campaign.brief, baseline, best.score) ? null : best;
}

export function scoreOf({ closed, measurement, judgement }: Experiment): number | null {
  return closed && judgement?.valid !== false ? (measurement?.score ?? null) : null;
}

export function isBetter({ direction }: Brief, score: number, than: number): boolean {
  return direction === "maximize" ? score > than : score < than;
}
