// How often to measure. docs/search.md gives the method, and bench/ the simulation that checks it.

import type { Campaign } from "../campaign/campaign.ts";
import type { Measurement } from "../campaign/tasks.ts";
import type { Runs } from "./experiment.ts";

const usualRepeats = 5;

/** Unless the brief asks for repeats, an evaluation that takes longer than this, or this share of the time, gets none. */
const affordable = { ms: 10 * 60_000, shareOfTime: 0.025 };

/** What a checkout adds to an evaluation, roughly. */
const overheadMs = 1000;

export function isNoisy({ brief, baselineRuns, varied }: Campaign): boolean {
  if (brief.cost) return false;
  const { repeats } = brief.evaluation;
  return repeats === null ? varied || new Set(scoresIn(baselineRuns)).size > 1 : repeats > 1;
}

export function runsWanted(campaign: Campaign): Record<"baseline" | "confirm" | "closing", number> {
  const repeats = campaign.brief.evaluation.repeats ?? usualRepeats;
  if (!isNoisy(campaign)) return { baseline: runsToFindNoise(campaign), confirm: 0, closing: 0 };
  const baseline = campaign.baseline?.score === null ? 1 : repeats;
  return { baseline, confirm: Math.max(2, Math.ceil(repeats * 0.6)), closing: repeats };
}

export function scoresIn(runs: Runs): number[] {
  return runs.filter((score) => score !== null);
}

/** How long one evaluation is expected to take. */
export function runMs({ baseline }: Campaign): number {
  return (baseline?.durationMs ?? 0) + overheadMs;
}

/** All the time that the campaign was given, or null without a limit. */
export function wholeTime({ brief: { budget }, createdAt }: Campaign): number | null {
  const limits = [budget.timeMs, budget.until && budget.until - createdAt].filter((limit) => limit !== null);
  return limits.length > 0 ? Math.min(...limits) : null;
}

export function canAffordAgain(campaign: Campaign, { durationMs }: Measurement): boolean {
  const { cost, evaluation } = campaign.brief;
  const longest = Math.min(affordable.ms, (wholeTime(campaign) ?? Infinity) * affordable.shareOfTime);
  return !cost && evaluation.repeats !== 1 && durationMs <= longest;
}

function runsToFindNoise(campaign: Campaign): number {
  const { baseline } = campaign;
  if (!baseline || baseline.score === null || !canAffordAgain(campaign, baseline)) return 1;
  // Whole numbers, such as milliseconds, often agree by chance.
  return Number.isInteger(baseline.score) && baseline.score !== 0 ? 4 : 2;
}
