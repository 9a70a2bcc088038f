import type { JSX } from "preact";
import { formatScore } from "../../../lib/text/format.ts";
import { type Axis, axis } from "./axis.ts";

export interface Point {
  number: number;
  x: number;
  score: number;
  gained: boolean;
}

interface Data {
  points: Point[];
  baseline: number | null;
  target: number | null;
  width: number;
  whole: boolean;
}

type Layout = Data & { x: Axis; y: Axis; left: number; right: number };

export const height = 200;

export function plotOf(data: Data): Layout {
  const { points, baseline, target, width, whole } = data;
  const scores = [...points.map(({ score }) => score), baseline, target].filter((score) => score !== null);
  const y = axis(scores, { from: height - 26, to: 14, ticks: 5 });
  const maxLabelLength = Math.max(...y.ticks.map((tick) => formatScore(tick).length));
  const left = 12 + 7 * maxLabelLength;
  const right = width - 16;
  const x = axis([0, ...points.map((point) => point.x)], {
    from: left + 10,
    to: right,
    ticks: Math.max(2, width / 70),
    whole,
  });
  return { ...data, x, y, left, right };
}

export function Plot({ plot, format }: { plot: Layout; format(x: number): string }): JSX.Element {
  const { points, baseline, target, x, y, left, right } = plot;
  const gains = points.filter(({ gained }) => gained);
  const start = baseline === null ? gains[0] : { x: 0, score: baseline };
  const steps = gains.map((point) => `H${x.place(point.x)}V${y.place(point.score)}`).join("");
  // A round cap makes a dot of a line with no length, so a thousand points are one element.
  const dots = (some: Point[]): string =>
    some.map((point) => `M${x.place(point.x)} ${y.place(point.score)}h0`).join("");

  return (
    <g class={points.length > 100 ? "dense" : undefined}>
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${y.place(tick)})`}>
          <line class="grid" x1={left} x2={right} />
          <text x={left - 8} y={4} text-anchor="end">
            {formatScore(tick)}
          </text>
        </g>
      ))}
      {x.ticks.map((tick) => (
        <text key={tick} x={x.place(tick)} y={height - 6} text-anchor="middle">
          {format(tick)}
        </text>
      ))}
      {Object.entries({ baseline, target }).map(
        ([name, score]) =>
          score !== null && (
            <g key={name} transform={`translate(0 ${y.place(score)})`}>
              <line class="level" x1={left} x2={right} />
              <text x={name === "target" ? left + 4 : right} y={-5} text-anchor={name === "target" ? "start" : "end"}>
                {name}
              </text>
            </g>
          ),
      )}
      <path class="points" d={dots(points.filter(({ gained }) => !gained))} />
      {start && (
        <path
          class="best"
          d={`M${x.place(start.x)} ${y.place(start.score)}${steps}H${x.place(points.at(-1)?.x ?? 0)}`}
        />
      )}
      <path class="points gains" d={dots(gains)} />
    </g>
  );
}
