import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatCost, formatScore } from "../../../lib/text/format.ts";
import { height, Plot, type Point, plotOf } from "./plot.tsx";
import type { ExperimentSelection } from "./selection.ts";

/** An axis's ticks can be whole dollars, or less than a cent apart. */
function dollars(usd: number): string {
  if (Number.isInteger(usd)) return `$${usd}`;
  return usd < 0.1 ? `$${Number(usd.toPrecision(2))}` : formatCost(usd);
}

export function Charts(selection: ExperimentSelection): JSX.Element {
  const { experiments } = selection;
  const { byNumber, byCost } = useMemo(() => pointsOf(experiments), [experiments]);
  const costIsKnown = experiments.some(({ cost_usd }) => cost_usd);
  const none = "No experiment has a score yet.";
  return (
    <div class="charts">
      <Chart {...selection} title="Score by experiment" points={byNumber} format={String} whole none={none} />
      <Chart
        {...selection}
        title="Score by total cost"
        points={costIsKnown ? byCost : []}
        format={dollars}
        none={byCost.length > 0 ? "The agent reports no cost." : none}
      />
    </div>
  );
}

function pointsOf(experiments: ExperimentSelection["experiments"]): { byNumber: Point[]; byCost: Point[] } {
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

interface Props extends ExperimentSelection {
  title: string;
  points: Point[];
  format(x: number): string;
  whole?: boolean;
  /** What to say when there is no point. */
  none: string;
}

/** A pointer picks the nearest experiment. The tree offers the same by keyboard. */
function Chart({ title, points, format, whole = false, none, status, chosen, choose }: Props): JSX.Element {
  const box = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  const [hovered, setHovered] = useState<Point>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  const { baseline, target } = status;
  const plot = useMemo(() => plotOf({ points, baseline, target, width, whole }), [points, baseline, target, width]);
  const drawn = useMemo(() => <Plot plot={plot} format={format} />, [plot]);
  const marked = hovered ?? points.find(({ number }) => number === chosen);

  function nearest({ clientX, clientY, currentTarget }: MouseEvent): Point {
    const { left, top } = (currentTarget as Element).getBoundingClientRect();
    const distance = ({ x, score }: Point): number =>
      Math.hypot(left + plot.x.place(x) - clientX, top + plot.y.place(score) - clientY);
    return points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  }

  return (
    <figure class="chart" ref={box}>
      <figcaption>
        {title}
        {marked && (
          <span class="faint">
            experiment {marked.number}: {formatScore(marked.score)}
            {!whole && ` at ${format(marked.x)}`}
          </span>
        )}
      </figcaption>
      {points.length === 0 && <p class="faint">{none}</p>}
      {points.length > 0 && (
        <svg
          height={height}
          role="img"
          aria-label={`${title}: ${points.length} measured`}
          onPointerMove={(event) => setHovered(nearest(event))}
          onPointerLeave={() => setHovered(undefined)}
          onPointerUp={(event) => choose(nearest(event).number)}
        >
          {width > 0 && drawn}
          {width > 0 && marked && (
            <circle class="marked" cx={plot.x.place(marked.x)} cy={plot.y.place(marked.score)} r={7} />
          )}
        </svg>
      )}
    </figure>
  );
}
