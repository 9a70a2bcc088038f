import type { JSX } from "preact";
import { formatCost } from "../../../lib/text/format.ts";
import type { Job } from "../../../src/views/api-shapes.ts";
import { scoreOrDash } from "../parts/state-label.ts";

const doubts: Record<string, string> = { no_measurable_gain: "no measurable gain", unconfirmed: "not confirmed" };

export function Figures({ job: { status, solution } }: { job: Job }): JSX.Element {
  const better = status.direction === "maximize" ? "higher is better" : "lower is better";
  const holdout = solution?.holdout;
  const figures: [label: string, value: string, note?: string][] = [
    ["Best score", scoreOrDash(status.best_score), doubts[solution?.gain?.verdict ?? ""] ?? better],
    ["Baseline", scoreOrDash(status.baseline)],
    ["Target", scoreOrDash(status.target)],
    ["Experiments", `${status.experiments}`, `of ${status.iterations}`],
    ["Spend", formatCost(status.cost_usd)],
    ["Owner", status.owner],
  ];
  if (holdout) figures.splice(3, 0, ["Hold-out", scoreOrDash(holdout.score), `from ${scoreOrDash(holdout.baseline)}`]);

  return (
    <dl class="figures">
      {figures.map(([label, value, note]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            {value} <small>{note}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}
