/** Working time: the wall time during which at least one run was live. Runs side by side count once. */
export interface Clock {
  settledMs: number;
  /** Finished runs that a run still live may overlap. */
  spans: Span[];
}

export type Span = [from: number, to: number];

export function workedMs(clock: Clock, live: Span[] = []): number {
  let total = clock.settledMs;
  let countedTo = Number.NEGATIVE_INFINITY;
  for (const [from, to] of [...clock.spans, ...live].sort(([a], [b]) => a - b)) {
    total += Math.max(0, to - Math.max(from, countedTo));
    countedTo = Math.max(countedTo, to);
  }
  return total;
}

/** Adds a finished run. Nothing can overlap the time before `liveSince` any more, so that part is settled. */
export function addSpan(clock: Clock, span: Span, liveSince: number): Clock {
  const spans = [...clock.spans, span];
  const before = spans.map(([from, to]): Span => [Math.min(from, liveSince), Math.min(to, liveSince)]);
  const after = spans.filter(([, to]) => to > liveSince).map(([from, to]): Span => [Math.max(from, liveSince), to]);
  return { settledMs: workedMs({ settledMs: clock.settledMs, spans: before }), spans: after };
}
