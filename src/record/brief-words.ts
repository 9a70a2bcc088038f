import type { Brief } from "../brief/brief.ts";
import type { Launch } from "../campaign/launch.ts";
import { plural } from "../text/clip.ts";
import { formatCost, formatDuration, formatMoment, formatScore } from "../words/format.ts";
import { filled, type Row } from "./rows.ts";

/** The aim and the limits in one line, which shows how the flags were understood. */
export function describeTerms({ direction, target, budget, search }: Brief): string {
  const limits = [
    plural(budget.iterations, "experiment"),
    budget.timeMs !== null && formatDuration(budget.timeMs),
    budget.costUsd !== null && formatCost(budget.costUsd),
    budget.until !== null && `until ${formatMoment(budget.until)}`,
  ];
  const aim = target === null ? direction : `${direction} to ${formatScore(target)}`;
  return `${aim} · at most ${limits.filter(Boolean).join(", ")}${search.lanes > 1 ? ` · ${search.lanes} lanes` : ""}`;
}

/** All that a held job would do, with every command that it would run. */
export function describeBrief({ brief, project, source, agents }: Launch): string {
  const rows = filled([
    ["project", project ?? source.repo],
    ["base", source.base],
    ["agent", agents.implement.kind],
    ["terms", describeTerms(brief)],
    ["setup", brief.setup],
    ["evaluate", brief.evaluate],
    ...brief.gates.map((gate): Row => ["gate", gate]),
    ["holdout", brief.holdout?.evaluate],
    ["estimator", brief.cost?.estimator],
    ...brief.rules.map((rule): Row => ["rule", rule]),
    ["objective", brief.objective],
  ]);
  return rows.map(([label, value]) => `${label}: ${value.replaceAll("\n", "\n  ")}`).join("\n");
}
