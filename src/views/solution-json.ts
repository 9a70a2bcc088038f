import { formatDuration, isoTime } from "../../lib/text/format.ts";
import type { Brief } from "../brief/brief.ts";
import { type Campaign, closedExperiments, experimentOf, sessionOf } from "../model/campaign.ts";
import { branchOf } from "../model/experiment.ts";
import { formatVersion } from "../model/format.ts";
import { goalAchieved } from "../rules/search/gain.ts";
import { bestCandidate } from "../rules/search/ranking.ts";
import { resultJson } from "./result-json.ts";
import type { SolutionJson } from "./shapes.ts";
import { requestsJson, stopJson } from "./status.ts";

export function solutionJson(campaign: Campaign): SolutionJson {
  const { brief, spend, evaluator } = campaign;
  const { harness, experience } = campaign.pinned;
  const best = bestCandidate(campaign);
  const delivered = best && experimentOf(campaign, best.number);
  const total = closedExperiments(campaign).length;
  return {
    format_version: formatVersion,
    brief: briefJson(brief),
    campaign: campaign.id,
    folder: campaign.folder,
    branch: best && branchOf(best.number),
    commit: best?.commit ?? null,
    base_commit: campaign.seed?.commit ?? null,
    ...resultJson(campaign),
    claimed_score: delivered?.submission?.claimedScore ?? null,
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

function briefJson(brief: Brief): SolutionJson["brief"] {
  const { budget, evaluation, cost, guards, implied: _implied, targetUnit: _unit, briefFile: _file, ...rest } = brief;
  const { iterations, timeMs, costUsd, until } = budget;
  const { timeoutMs, ...howToEvaluate } = evaluation;
  return {
    ...rest,
    guards: guards.map(({ worseBy, ...guard }) => ({ ...guard, worse_by: worseBy })),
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
