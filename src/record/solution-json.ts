import { type Campaign, closedExperiments, sessionOf } from "../campaign/campaign.ts";
import { formatVersion } from "../campaign/format.ts";
import { listedItems } from "../inbox/waiting.ts";
import { goalAchieved } from "../search/ending.ts";
import { branchOf } from "../search/experiment.ts";
import { bestCandidate } from "../search/ranking.ts";
import { formatDuration } from "../words/format.ts";
import { itemJson } from "./item-json.ts";
import type { SolutionJson } from "./shapes.ts";
import { stopJson } from "./status.ts";

export function solutionJson(campaign: Campaign): SolutionJson {
  const { brief, spend } = campaign;
  const { iterations, timeMs, costUsd } = brief.budget;
  const best = bestCandidate(campaign);
  const total = closedExperiments(campaign).length;
  return {
    format_version: formatVersion,
    brief: {
      ...brief,
      budget: { iterations, time: timeMs === null ? null : formatDuration(timeMs), cost_usd: costUsd },
    },
    campaign: campaign.id,
    folder: campaign.folder,
    branch: best && branchOf(best.number),
    commit: best?.commit ?? null,
    base_commit: campaign.seed?.commit ?? null,
    score: best?.score ?? null,
    baseline: campaign.baseline?.score ?? null,
    goal_achieved: goalAchieved(campaign),
    ...stopJson(campaign.stop),
    experiments: total - campaign.resumed.experiments,
    experiments_total: total,
    cost_usd: spend.costUsd,
    tokens: { input: spend.inputTokens, cached: spend.cachedTokens, output: spend.outputTokens },
    requests: listedItems(campaign).map((item) => itemJson(campaign, item)),
    feedback: latestFeedback(campaign),
    evaluator: null,
    harness: null,
    verification: null,
    rejected_candidates: [],
    callback_metrics: null,
    callback_primary_metric: null,
    experience: [],
    session_failures: campaign.failures.map(({ session: id, exit, error }) => {
      const { experiment, role, agent } = sessionOf(campaign, id);
      return { label: `experiment ${experiment}, session ${id}`, module: role, host: agent.kind, exit, error };
    }),
  };
}

function latestFeedback(campaign: Campaign): SolutionJson["feedback"] {
  const judged = campaign.experiments.findLast(({ judgement }) => judgement !== null);
  if (!judged?.judgement) return null;
  const { feedback, valid, goalMet } = judged.judgement;
  return { experiment: judged.number, text: feedback, evaluation_valid: valid, goal_achieved: goalMet };
}
