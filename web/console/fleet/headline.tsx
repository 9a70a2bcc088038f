import type { JSX } from "preact";
import type { Fleet } from "../../../src/views/api-shapes.ts";
import type { Tone } from "../parts/notes.tsx";

export function Headline({ fleet: { headline } }: { fleet: Fleet }): JSX.Element {
  const counts: [number, string, Tone][] = [
    [headline.running, "running", "live"],
    [headline.waiting, "waiting", "answer"],
    [headline.decisions, "to decide", "decide"],
    [headline.stopped, "stopped", "bad"],
  ];
  return (
    <ul class="headline" aria-label="The fleet now">
      {counts.map(([count, words, tone]) => (
        <li key={words}>
          <span class={`dot ${count > 0 ? tone : "plain"}`} />
          <b>{count}</b> {words}
        </li>
      ))}
    </ul>
  );
}
