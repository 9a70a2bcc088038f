// The search picks its best by looking at the noise, so only runs made after the pick can say what it is worth.
import { type Campaign, experimentOf } from "../campaign/campaign.ts";
import type { Event } from "../campaign/events.ts";
import { timeLeft } from "./budget.ts";
import { goalAchieved } from "./ending.ts";
import { evaluationsOf, orderEvaluation } from "./evaluations.ts";
import type { Experiment } from "./experiment.ts";
import { canAffordAgain, isNoisy, runMs, runsWanted, scoresIn } from "./noise.ts";
import { baselineScore, bestCandidate, signed } from "./ranking.ts";
import { difference, type Estimate, estimate } from "./statistics.ts";

/** What can be said of the delivered candidate against the baseline. */
export interface Gain {
  /** `unconfirmed` is a lead on a noisy metric that the closing runs have not tested. */
  verdict: "gain" | "no_measurable_gain" | "unconfirmed";
  /** The closing runs, when there were enough of both. */
  fresh: { runs: number; candidate: Estimate; baseline: Estimate | null; difference: Estimate | null } | null;
}

/** The next closing run, `cut` when there is no time for it, or null when none is owed. */
export function finishingStep(campaign: Campaign, seedCommit: string, now: number): Event | "cut" | null {
  const experiment = toConfirm(campaign);
  if (!experiment) return null;
  if (!isNoisy(campaign)) return spotCheck(campaign, experiment, now);
  const { closing, closing_baseline } = experiment.runs;
  // The two take turns, so that a machine that speeds up or slows down favours neither.
  const isBaselinesTurn = baselineScore(campaign) !== null && closing_baseline.length < closing.length;
  if (!isBaselinesTurn && closing.length >= runsWanted(campaign).closing) return null;
  if (!hasTimeForRun(campaign, now)) return "cut";
  return isBaselinesTurn
    ? orderEvaluation(experiment, "closing_baseline", seedCommit)
    : orderEvaluation(experiment, "closing");
}

/** Whether closing runs have begun. They are finished before the search goes on. */
export function isFinishing(campaign: Campaign): boolean {
  return (toConfirm(campaign)?.runs.closing.length ?? 0) > 0;
}

/** Null when there is no candidate. */
export function gainOf(campaign: Campaign): Gain | null {
  const best = bestCandidate(campaign);
  if (!best) return null;
  const { brief } = campaign;
  if (!isNoisy(campaign)) {
    const baseline = baselineScore(campaign);
    const gained = baseline === null || signed(brief, best.score) > signed(brief, baseline);
    return { verdict: gained ? "gain" : "no_measurable_gain", fresh: null };
  }

  const experiment = toConfirm(campaign);
  if (!experiment) return { verdict: "no_measurable_gain", fresh: null };
  const runs = scoresIn(experiment.runs.closing);
  const baselineRuns = scoresIn(experiment.runs.closing_baseline);
  const hasBaseline = baselineScore(campaign) !== null;
  const wanted = runsWanted(campaign).closing;
  if (runs.length < wanted || (hasBaseline && baselineRuns.length < 2)) return { verdict: "unconfirmed", fresh: null };

  const change = hasBaseline ? difference(runs, baselineRuns) : null;
  const fresh = {
    runs: runs.length,
    candidate: estimate(runs),
    baseline: change && estimate(baselineRuns),
    difference: change,
  };
  return { verdict: !change || signed(brief, change.mean) > change.margin ? "gain" : "no_measurable_gain", fresh };
}

function toConfirm(campaign: Campaign): Experiment | null {
  const best = bestCandidate(campaign);
  if (!best) return null;
  const experiment = experimentOf(campaign, best.number);
  const claimsSomething = experiment.gained || experiment.runs.closing.length > 0 || goalAchieved(campaign);
  return claimsSomething ? experiment : null;
}

/**
 * A steady baseline does not make a candidate steady, so what is delivered is measured once more.
 * The result of a session's only trial stands as it is, as the session was promised.
 */
function spotCheck(campaign: Campaign, experiment: Experiment, now: number): Event | null {
  const { measurement, runs } = experiment;
  const isOnlyTrial =
    evaluationsOf(campaign, experiment, "candidate").length === 0 &&
    evaluationsOf(campaign, experiment, "trial").length === 1;
  if (runs.closing.length > 0 || isOnlyTrial || !measurement || !canAffordAgain(campaign, measurement)) return null;
  return hasTimeForRun(campaign, now) ? orderEvaluation(experiment, "closing") : null;
}

function hasTimeForRun(campaign: Campaign, now: number): boolean {
  return (timeLeft(campaign, now) ?? Infinity) >= runMs(campaign);
}
