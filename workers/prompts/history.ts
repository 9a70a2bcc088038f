import { type Campaign, closedExperiments } from "../../src/campaign/campaign.ts";
import type { Measurement } from "../../src/campaign/tasks.ts";
import { experimentJson } from "../../src/record/trace.ts";
import { describeResult } from "../../src/record/trace-words.ts";
import type { Experiment } from "../../src/search/experiment.ts";
import { bestCandidate } from "../../src/search/ranking.ts";
import { oneLine } from "../../src/text/clip.ts";
import { formatScore } from "../../src/words/format.ts";

/** However long a campaign runs, a prompt holds this many experiments in full and this many in one line. */
const shown = { inFull: 5, inBrief: 40 };

/** What was tried, oldest first. The latest and the best are told in full. */
export function historyOf(campaign: Campaign): object {
  const closed = closedExperiments(campaign);
  const best = bestCandidate(campaign)?.number;
  const isAmongLast = (count: number, index: number): boolean => index >= closed.length - count;
  const tried = closed.flatMap((experiment, index) => {
    if (experiment.number === best || isAmongLast(shown.inFull, index)) return [inFull(campaign, experiment)];
    return isAmongLast(shown.inFull + shown.inBrief, index) ? [inBrief(campaign, experiment)] : [];
  });
  return { tried, anyTried: tried.length > 0, leftOut: closed.length - tried.length };
}

export function resultOf(measurement: Measurement | null): string {
  if (!measurement) return "not measured";
  return measurement.score === null ? `no score. ${measurement.problem}` : `score ${formatScore(measurement.score)}`;
}

function inBrief(campaign: Campaign, experiment: Experiment): object {
  const { number, parent, idea, submission } = experiment;
  return {
    number,
    from: parent === null ? "the baseline" : `experiment ${parent}`,
    // The hold-out would stop being one if the search could see its score.
    result: oneLine(describeResult({ ...experimentJson(campaign, experiment), holdout_score: null }), 300),
    what: oneLine(idea ?? submission?.summary ?? "", 160),
    details: [],
  };
}

function inFull(campaign: Campaign, experiment: Experiment): object {
  const { idea, submission, measurement, judgement } = experiment;
  const details = [
    ["Changes", submission?.summary],
    ["Difficulties", submission?.difficulties],
    ["The session failed", submission?.failure?.slice(-800)],
    ["Output", measurement?.score === null ? measurement.output.slice(-800) : null],
    ["Feedback", judgement?.feedback],
  ].flatMap(([label, text]) => (text ? [`${label}: ${oneLine(text, 1500)}`] : []));
  return { ...inBrief(campaign, experiment), what: oneLine(idea ?? "", 1000), details };
}
