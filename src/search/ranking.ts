import type { Brief } from "../brief/brief.ts";
import { type Campaign, experimentOf } from "../campaign/campaign.ts";
import { type Experiment, tipOf } from "./experiment.ts";
import { isNoisy, runsWanted, scoresIn } from "./noise.ts";
import { mean, standardError } from "./statistics.ts";

/** An experiment whose measurement stands. */
export interface Candidate {
  number: number;
  commit: string;
  /** The mean of `runs`. */
  score: number;
  /** Its freshest complete set of measurements. The one that got it noticed is left out once there are others. */
  runs: number[];
  /** The score with its price counted against it, signed so that more is always better. */
  merit: number;
}

/** What the campaign delivers: its last gain, or with none its best valid candidate, the earliest among equals. */
export function bestCandidate(campaign: Campaign): Candidate | null {
  return acceptedByJudge(campaign) ?? lastGain(campaign) ?? ranked(campaign)[0] ?? null;
}

/** With no target, the goal is met by a candidate that the judge accepts, whatever the others scored. */
export function acceptedByJudge(campaign: Campaign): Candidate | null {
  const accepted = ({ number }: { number: number }): boolean =>
    experimentOf(campaign, number).judgement?.goalMet === true;
  if (campaign.brief.target !== null || !campaign.experiments.some(accepted)) return null;
  return ranked(campaign).find(accepted) ?? null;
}

/** The best so far, or null while that is the baseline. */
export function lastGain(campaign: Campaign): Candidate | null {
  return campaign.best === null ? null : candidateOf(campaign, experimentOf(campaign, campaign.best));
}

/** The finished, valid candidates, best first. */
export function ranked(campaign: Campaign): Candidate[] {
  const valid = campaign.experiments.flatMap((each) => (each.closed && candidateOf(campaign, each)) || []);
  return valid.sort((a, b) => b.merit - a.merit || a.number - b.number);
}

/** Null for one with no score, one that the judge voided, and one whose confirmation did not always give a score. */
export function candidateOf(campaign: Campaign, experiment: Experiment): Candidate | null {
  const { number, measurement, judgement, price, evaluatorVersion } = experiment;
  if (!measurement || measurement.score === null || evaluatorVersion !== campaign.evaluator.version) return null;
  if (judgement?.valid === false || experiment.runs.confirm.includes(null)) return null;
  const runs = freshRuns(campaign, experiment) ?? [measurement.score];
  const score = mean(runs);
  const merit = signed(campaign.brief, score) - (campaign.brief.cost?.weight ?? 0) * (price ?? 0);
  return { number, commit: tipOf(experiment), score, runs, merit };
}

/** The closing runs once they are complete, or else the confirming runs once those are. */
function freshRuns(campaign: Campaign, { runs }: Experiment): number[] | null {
  const wanted = runsWanted(campaign);
  for (const purpose of ["closing", "confirm"] as const) {
    const scores = scoresIn(runs[purpose]);
    if (wanted[purpose] > 0 && scores.length >= wanted[purpose]) return scores;
  }
  return null;
}

/** Whether a candidate is ahead of the best so far. On a noisy metric, that is only a reason to measure it again. */
export function isAhead(campaign: Campaign, candidate: Candidate): boolean {
  return candidate.merit > toBeat(campaign).merit;
}

/** Whether it takes the lead. On a noisy metric its fresh runs must be a standard error ahead, or at the target. */
export function isGain(campaign: Campaign, candidate: Candidate): boolean {
  if (!isAhead(campaign, candidate)) return false;
  if (!isNoisy(campaign)) return true;
  if (candidate.runs.length < 2) return false;
  const { merit, runs } = toBeat(campaign);
  return meetsTarget(campaign.brief, candidate.score) || candidate.merit - merit > standardError(candidate.runs, runs);
}

export function baselineScore({ baselineRuns }: Campaign): number | null {
  const scores = scoresIn(baselineRuns);
  return scores.length > 0 ? mean(scores) : null;
}

export function meetsTarget(brief: Brief, score: number): boolean {
  return brief.target !== null && signed(brief, score) >= signed(brief, brief.target);
}

export function signed({ direction }: Brief, score: number): number {
  return direction === "maximize" ? score : -score;
}

function toBeat(campaign: Campaign): Pick<Candidate, "merit" | "runs"> {
  const baseline = baselineScore(campaign);
  const merit = baseline === null ? -Infinity : signed(campaign.brief, baseline);
  return lastGain(campaign) ?? { merit, runs: scoresIn(campaign.baselineRuns) };
}
