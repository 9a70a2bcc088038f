// The part of a Solution that says what was measured, and how far it can be trusted.

import { plural } from "../../lib/text/clip.ts";
import { formatDuration } from "../../lib/text/format.ts";
import { figureWriter, formatChange, percentGained } from "../metrics/format.ts";
import { byName, type Figures } from "../metrics/measurement.ts";
import { holdoutName } from "../metrics/metric.ts";
import type { Estimate } from "../metrics/statistics.ts";
import { convert } from "../metrics/units.ts";
import { type Campaign, experimentOf } from "../model/campaign.ts";
import { againstBaseline, type Experiment } from "../model/experiment.ts";
import { timeToConfirm } from "../rules/search/closing-comparison.ts";
import { gainOf, guardsOf } from "../rules/search/gain.ts";
import { holdoutOf } from "../rules/search/holdout.ts";
import { bestCandidate } from "../rules/search/ranking.ts";
import type { Gain } from "../rules/search/verdict.ts";
import { metricJson, shownBaseline } from "./figures.ts";
import type { SolutionJson } from "./shapes.ts";

type Result = Pick<
  SolutionJson,
  "score" | "baseline" | "metric" | "metrics" | "gain" | "holdout" | "checks" | "judged" | "warnings"
>;

export function resultJson(campaign: Campaign): Result {
  const best = bestCandidate(campaign);
  const delivered = best && experimentOf(campaign, best.number);
  const gain = gainOf(campaign);
  const [score, baseline] = [best?.score ?? null, gain?.fresh?.baseline?.mean ?? shownBaseline(campaign)];
  const holdout = holdoutOf(campaign, delivered);
  const metric = metricJson(campaign);
  const scored = (score ?? baseline) === null ? {} : { [metric.name]: { value: score, baseline, unit: metric.unit } };
  return {
    score,
    baseline,
    metric,
    metrics: { ...metricsOf(campaign, delivered), ...scored },
    gain: gain && score !== null ? gainJson(campaign, gain, score, baseline) : null,
    holdout: holdout && { score: holdout.score, baseline: holdout.baseline },
    checks: delivered ? checksOf(campaign, delivered) : [],
    judged: delivered && wasSentToJudge(campaign, delivered) ? delivered.judgement !== null : null,
    warnings: delivered ? warningsOf(delivered) : [],
  };
}

function gainJson(campaign: Campaign, gain: Gain, score: number, baseline: number | null): Result["gain"] {
  const interval = (of: Estimate | null | undefined): { mean: number; low: number; high: number } | null =>
    of ? { mean: of.mean, low: of.mean - of.margin, high: of.mean + of.margin } : null;
  const time = timeToConfirm(campaign);
  const times = time && [...new Set([time.minMs, time.maxMs].map(formatDuration))];
  return {
    verdict: gain.verdict,
    reason: gain.reason,
    percent: baseline === null ? null : percentGained(campaign.brief.direction, baseline, score),
    runs: gain.fresh?.runs ?? 0,
    measured_once: bestCandidate(campaign)?.runs.length === 1,
    confirm_time: times && `about ${times.join(" to ")}`,
    candidate: interval(gain.fresh?.candidate),
    baseline: interval(gain.fresh?.baseline),
    difference: interval(gain.fresh?.difference),
  };
}

/** From the runs side by side where there are any, and otherwise from one run of each. */
function metricsOf(campaign: Campaign, delivered: Experiment | null): Result["metrics"] {
  const paired = delivered && againstBaseline(delivered)?.metrics;
  const values: Figures = paired?.candidate ?? delivered?.measurement?.metrics ?? {};
  const baselines: Figures = paired?.rival ?? campaign.baseline?.metrics ?? {};
  const entries = Object.keys({ ...baselines, ...values }).map((name) => {
    const [figure, base] = [byName(values, name), byName(baselines, name)];
    const converted = figure && base ? convert(figure.value, figure.unit, base.unit) : null;
    const isApart = figure && converted === null;
    return isApart
      ? [name, { value: figure.value, baseline: null, unit: figure.unit }]
      : [name, { value: converted, baseline: base?.value ?? null, unit: base?.unit ?? null }];
  });
  return Object.fromEntries(entries);
}

function checksOf(campaign: Campaign, delivered: Experiment): Result["checks"] {
  const { brief, loosePipes } = campaign;
  // A candidate that failed a gate is never delivered.
  const gates = brief.gates.map((name) => ({
    kind: "gate" as const,
    name,
    passed: true,
    detail: loosePipes.includes(name) ? "passed, by the last stage of its pipe alone" : "passed",
  }));
  const guards = guardsOf(campaign, delivered).map((check) => ({ kind: "guard" as const, ...check }));
  const holdout = holdoutOf(campaign, delivered);
  if (!holdout || delivered.runs.holdout.length === 0) return [...gates, ...guards];

  const { score, baseline, state } = holdout;
  const unit = byName(campaign.readings, holdoutName)?.unit ?? null;
  const shown = (value: number | null): string => (value === null ? "no score" : figureWriter(unit)(value));
  const change =
    score === null || baseline === null ? `${shown(baseline)} → ${shown(score)}` : formatChange(baseline, score, unit);
  const detail = state === "unknown" ? "gave no score" : change;
  return [...gates, ...guards, { kind: "holdout", name: "hold-out", passed: state === "held", detail }];
}

function wasSentToJudge({ tasks }: Campaign, experiment: Experiment): boolean {
  return experiment.tasks.some((id) => tasks[id]?.kind === "session" && tasks[id].role === "judge");
}

function warningsOf({ measurement, comparisons: { closing } }: Experiment): string[] {
  const { candidate = 0, rival = 0 } = closing?.failedRuns ?? {};
  const repeated = `${plural(candidate, "run")} of the candidate and ${rival} of the baseline gave no score, and were made again.`;
  return [...(measurement?.warning ? [measurement.warning] : []), ...(candidate > 0 ? [repeated] : [])];
}
