import type { Brief } from "../brief/brief.ts";
import { type Campaign, closedExperiments, experimentOf, sessionOf } from "../campaign/campaign.ts";
import { formatVersion } from "../campaign/format.ts";
import { goalAchieved } from "../search/ending.ts";
import { branchOf } from "../search/experiment.ts";
import { gainOf } from "../search/finishing.ts";
import { baselineScore, bestCandidate } from "../search/ranking.ts";
import type { Estimate } from "../search/statistics.ts";
import { formatDuration } from "../words/format.ts";
import { isoTime } from "./item-json.ts";
import type { SolutionJson } from "./shapes.ts";
import { requestsJson, stopJson } from "./status.ts";

export function solutionJson(campaign: Campaign): SolutionJson {
  const { brief, spend, evaluator } = campaign;
  const { harness, experience } = campaign.pinned;
  const best = bestCandidate(campaign);
  const delivered = best && experimentOf(campaign, best.number);
  const gain = gainJson(campaign);
  const total = closedExperiments(campaign).length;
  return {
    format_version: formatVersion,
    brief: briefJson(brief),
    campaign: campaign.id,
    folder: campaign.folder,
    branch: best && branchOf(best.number),
    commit: best?.commit ?? null,
    base_commit: campaign.seed?.commit ?? null,
    score: best?.score ?? null,
    claimed_score: delivered?.submission?.claimedScore ?? null,
    baseline: gain?.baseline?.mean ?? baselineScore(campaign),
    gain,
    holdout: brief.holdout && {
      score: delivered?.runs.holdout[0] ?? null,
      baseline: campaign.baselineHoldout[0] ?? null,
    },
    assumptions: assumptionsOf(campaign),
    goal_achieved: goalAchieved(campaign),
    ...stopJson(campaign.stop),
    experiments: total - campaign.resumed.experiments,
    experiments_total: total,
    cost_usd: spend.costUsd,
    tokens: { input: spend.inputTokens, cached: spend.cachedTokens, output: spend.outputTokens },
    requests: requestsJson(campaign),
    feedback: latestFeedback(campaign),
    evaluator:
      evaluator.version > 0
        ? { ...evaluator, command: brief.evaluate, commit: evaluator.commit ?? campaign.seed?.commit ?? null }
        : null,
    harness: harness && { name: harness.name, version: harness.version, hash: harness.hash, source: harness.source },
    verification: delivered?.verification ?? null,
    rejected_candidates: campaign.experiments.flatMap(({ number, measurement }) =>
      measurement?.rejected
        ? [{ experiment: number, branch: branchOf(number), reason: measurement.problem ?? "" }]
        : [],
    ),
    callback_metrics: delivered?.callback?.metrics ?? null,
    callback_primary_metric: delivered?.callback?.primaryMetric ?? null,
    experience: experience.map(({ commit: _, ...source }) => source),
    session_failures: campaign.failures.map(({ session: id, exit, error }) => {
      const { experiment, role, agent } = sessionOf(campaign, id);
      return {
        label: `${experiment === null ? role : `experiment ${experiment}`}, session ${id}`,
        module: role,
        host: agent.kind,
        exit,
        error,
      };
    }),
  };
}

function latestFeedback(campaign: Campaign): SolutionJson["feedback"] {
  const judged = campaign.experiments.findLast(({ judgement }) => judgement !== null);
  if (!judged?.judgement) return null;
  const { feedback, valid, goalMet } = judged.judgement;
  return { experiment: judged.number, text: feedback, evaluation_valid: valid, goal_achieved: goalMet };
}

function briefJson({ budget, evaluation, cost, ...rest }: Brief): SolutionJson["brief"] {
  const { iterations, timeMs, costUsd, until } = budget;
  const { timeoutMs, ...howToEvaluate } = evaluation;
  return {
    ...rest,
    budget: {
      iterations,
      time: timeMs === null ? null : formatDuration(timeMs),
      cost_usd: costUsd,
      until: until === null ? null : isoTime(until),
    },
    evaluation: { timeout: formatDuration(timeoutMs), ...howToEvaluate },
    cost: cost && {
      estimator: cost.estimator,
      unit: cost.unit,
      cap_per_candidate: cost.capPerCandidate,
      campaign_budget: cost.campaignBudget,
      weight: cost.weight,
    },
  };
}

function gainJson(campaign: Campaign): SolutionJson["gain"] {
  const gain = gainOf(campaign);
  const interval = (of: Estimate | null | undefined): { mean: number; low: number; high: number } | null =>
    of ? { mean: of.mean, low: of.mean - of.margin, high: of.mean + of.margin } : null;
  const { runs = 0, candidate, baseline, difference } = gain?.fresh ?? {};
  return (
    gain && {
      verdict: gain.verdict,
      runs,
      candidate: interval(candidate),
      baseline: interval(baseline),
      difference: interval(difference),
    }
  );
}

function assumptionsOf(campaign: Campaign): SolutionJson["assumptions"] {
  const unanswered = campaign.items.flatMap((item) =>
    item.kind === "question" && item.state === "declined" && item.session !== null
      ? [{ experiment: sessionOf(campaign, item.session).experiment, question: item.question }]
      : [],
  );
  return unanswered.map(({ experiment, question }) => {
    const said = campaign.assumptions.filter((each) => each.experiment === experiment).map(({ text }) => text);
    return { experiment, question, assumed: said.join("\n") || null };
  });
}
