import { stringify } from "yaml";
import { formatDuration } from "../../lib/text/format.ts";
import { withUnit } from "../metrics/format.ts";
import type { Brief } from "./brief.ts";
import { given } from "./metric-fields.ts";

/** The part of a brief that says how it is measured, under kapso.yaml's keys. Empty lists are left out. */
export function measuringKeys(brief: Brief): object {
  const { metric, guards, implied, briefFile } = brief;
  const always = ["kapso_evaluation", "kapso.yaml", briefFile, ...implied];
  const keys = {
    workdir: brief.workdir,
    setup: brief.setup,
    evaluate: brief.evaluate || null,
    metric: metric && Object.keys(metric).length === 1 ? metric.name : metric,
    direction: brief.direction,
    gates: brief.gates,
    guards: guards.map(({ worseBy, ...guard }) => given({ ...guard, worse_by: worseBy })),
    protect: brief.protect.filter((path) => !always.includes(path)),
    editable: brief.editable,
  };
  return given(Object.fromEntries(Object.entries(keys).filter(([, value]) => !Array.isArray(value) || value.length)));
}

/** A kapso.yaml that gives this brief again, but for `--until`, which is one day's. */
export function writeBrief(brief: Brief): string {
  const { budget, search, evaluation, cost, target, targetUnit } = brief;
  const sections = {
    budget: {
      iterations: budget.iterations,
      time: budget.timeMs && formatDuration(budget.timeMs),
      cost_usd: budget.costUsd,
    },
    search: {
      parent: search.parent === "best" ? null : search.parent,
      seed: search.seed || null,
      lanes: search.lanes === 1 ? null : search.lanes,
      patience: search.patience,
    },
    evaluation: {
      timeout: evaluation.timeoutMs === 3600_000 ? null : formatDuration(evaluation.timeoutMs),
      network: evaluation.network && null,
      exclusive: evaluation.exclusive || null,
      repeats: evaluation.repeats,
    },
    cost: {
      estimator: cost?.estimator,
      unit: cost?.unit,
      cap_per_candidate: cost?.capPerCandidate,
      campaign_budget: cost?.campaignBudget,
      weight: cost?.weight,
    },
  };
  const stated = Object.entries(sections)
    .map(([key, values]) => [key, given(values)] as const)
    .filter(([, values]) => Object.keys(values).length > 0);
  return toYaml({
    objective: brief.objective,
    ...measuringKeys(brief),
    ...given({
      target: target !== null && targetUnit ? withUnit(String(target), targetUnit) : target,
      rules: brief.rules.length > 0 ? brief.rules : null,
      holdout: brief.holdout,
      harness: brief.harness,
      start: brief.start,
    }),
    ...Object.fromEntries(stated),
  });
}

export function toYaml(keys: object): string {
  return stringify(keys, { lineWidth: 0, singleQuote: true });
}
