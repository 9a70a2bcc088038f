import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { formatCost } from "../../../lib/text/format.ts";
import { Chart } from "./chart.tsx";
import type { Picking } from "./picking.ts";
import type { Point } from "./plot.tsx";

/** An axis's ticks can be whole dollars, or less than a cent apart. */
function dollars(usd: number): string {
  if (Number.isInteger(usd)) return `$${usd}`;
  return usd < 0.1 ? `$${Number(usd.toPrecision(2))}` : formatCost(usd);
}

export function Charts(picking: Picking): JSX.Element {
  const { experiments } = picking;
  const { byNumber, byCost } = useMemo(() => pointsOf(experiments), [experiments]);
  const costIsKnown = experiments.some(({ cost_usd }) => cost_usd);
  const none = "No experiment has a score yet.";
  return (
    <div class="charts">
      <Chart {...picking} title="Score by experiment" points={byNumber} format={String} whole none={none} />
      <Chart
        {...picking}
        title="Score by total cost"
        points={costIsKnown ? byCost : []}
        format={dollars}
        none={byCost.length > 0 ? "The agent reports no cost." : none}
      />
    </div>
  );
}

function pointsOf(experiments: Picking["experiments"]): { byNumber: Point[]; byCost: Point[] } {
  const byNumber: Point[] = [];
  const byCost: Point[] = [];
  let spent = 0;
  for (const { number, score, cost_usd, verdict } of experiments) {
    spent += cost_usd ?? 0;
    if (score === null) continue;
    const point = { number, score, gained: verdict === "new best" };
    byNumber.push({ ...point, x: number });
    byCost.push({ ...point, x: spent });
  }
  return { byNumber, byCost };
}
