import { type Campaign, taskOf } from "../campaign/campaign.ts";
import { addSpend, nothingSpent } from "../campaign/spend.ts";
import { branchOf, type Experiment } from "../search/experiment.ts";
import { candidateOf } from "../search/ranking.ts";
import { oneLine, plural } from "../text/clip.ts";
import { formatCost, formatScore } from "../words/format.ts";
import { isoTime, itemJson, sessionName } from "./item-json.ts";
import { alignRows, itemState, type Row } from "./rows.ts";
import type { ExperimentJson, TraceJson } from "./shapes.ts";

export function traceJson(campaign: Campaign): TraceJson {
  return {
    campaign: campaign.id,
    experiments: campaign.experiments.map((experiment) => experimentJson(campaign, experiment)),
    items: campaign.items.map((item) => ({
      ...itemJson(campaign, item),
      door: item.settledBy?.door ?? null,
      settled_at: item.settledAt === null ? null : isoTime(item.settledAt),
    })),
  };
}

export function experimentJson(campaign: Campaign, experiment: Experiment): ExperimentJson {
  const { number, parent, idea, submission, measurement, judgement, runs, callback } = experiment;
  const tasks = experiment.tasks.map((id) => taskOf(campaign, id));
  const sessions = tasks.filter((task) => task.kind === "session");
  return {
    number,
    branch: branchOf(number),
    parent,
    parent_commit: experiment.parentCommit,
    commit: experiment.commit,
    idea,
    summary: submission?.summary ?? null,
    sessions: sessions.map((session) => ({
      id: sessionName(campaign, session),
      role: session.role,
      agent: session.agent.kind,
      state: session.state,
      runs: session.runs,
      cost_usd: session.spend.costUsd,
    })),
    evaluations: tasks.flatMap((task) =>
      task.kind === "evaluation" ? [{ purpose: task.purpose, score: task.result?.score ?? null }] : [],
    ),
    score: candidateOf(campaign, experiment)?.score ?? null,
    claimed_score: submission?.claimedScore ?? null,
    holdout_score: runs.holdout[0] ?? null,
    price: experiment.price,
    callback: callback && { metrics: callback.metrics, primary_metric: callback.primaryMetric, error: callback.error },
    evaluation_valid: measurement && measurement.score !== null && judgement?.valid !== false,
    verdict: verdictOf(campaign, experiment),
    problem: measurement?.problem ?? null,
    output: measurement?.output ?? null,
    feedback: judgement?.feedback ?? null,
    cost_usd: sessions.map(({ spend }) => spend).reduce(addSpend, nothingSpent).costUsd,
    lessons: experiment.lessons,
    evaluator_version: experiment.evaluatorVersion,
    verification: experiment.verification,
  };
}

/** An experiment's result in a line, with the gap to what the agent claimed. */
export function describeResult({
  score,
  claimed_score: claimed,
  holdout_score: holdout,
  verdict,
  problem,
}: ExperimentJson): string {
  if (score === null) return problem ?? verdict;
  const gap =
    claimed !== null && formatScore(claimed) !== formatScore(score) && `the agent claimed ${formatScore(claimed)}`;
  return [formatScore(score), verdict, gap, holdout !== null && `hold-out ${formatScore(holdout)}`]
    .filter(Boolean)
    .join(", ");
}

export function traceText({ experiments, items }: TraceJson): string {
  const itemRows = (experiment: number | null): Row[] =>
    items
      .filter((item) => item.experiment === experiment)
      .map((item) => {
        const how = item.door ? ` through ${item.door} at ${item.settled_at}` : "";
        return [
          item.kind,
          `#${item.number} ${oneLine(item.subject, 80).replace(/\.$/, "")}: ${itemState(item)}${how}${item.reason ? ` (${item.reason})` : ""}`,
        ];
      });
  const blocks = experiments.map((each) => {
    const rows: [string, string | null][] = [
      ["parent", each.parent === null ? "the baseline" : `experiment ${each.parent}`],
      ["idea", each.idea ?? each.summary],
      ...each.sessions.map(
        ({ id, role, agent, runs, cost_usd }): Row => [
          "session",
          `${id}: ${role} on ${agent}, ${plural(runs, "run")}, ${formatCost(cost_usd)}`,
        ],
      ),
      ...itemRows(each.number),
      [
        "measured",
        each.evaluations
          .map(({ purpose, score }) => (score === null ? purpose : `${purpose} ${formatScore(score)}`))
          .join(", "),
      ],
      ["result", describeResult(each)],
      ["callback", each.callback && (each.callback.error ?? JSON.stringify(each.callback.metrics))],
      ["feedback", each.feedback],
      ["verified", each.verification && `${each.verification.verdict}: ${each.verification.summary}`],
      ["lessons", each.lessons.join(", ")],
      ["cost", formatCost(each.cost_usd)],
    ];
    return `Experiment ${each.number}  ${each.branch}\n${alignRows(
      rows.filter((row): row is Row => Boolean(row[1])),
      "  ",
    )}`;
  });
  const own = itemRows(null);
  return (
    [...blocks, ...(own.length > 0 ? [`Campaign\n${alignRows(own, "  ")}`] : [])].join("\n\n") ||
    "No experiment has begun."
  );
}

function verdictOf(campaign: Campaign, experiment: Experiment): ExperimentJson["verdict"] {
  const { closed, measurement, judgement, gained, tooDear } = experiment;
  if (!closed) return "under way";
  if (measurement?.rejected) return "rejected";
  if (measurement?.score != null && experiment.evaluatorVersion !== campaign.evaluator.version)
    return "older evaluator";
  if (tooDear) return "too dear";
  if (judgement?.valid === false && measurement?.score !== null) return "voided";
  if (!candidateOf(campaign, experiment)) return "no score";
  return gained ? "new best" : "no gain";
}
