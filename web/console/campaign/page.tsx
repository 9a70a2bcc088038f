import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import type { ApiItem, Job } from "../../../src/views/api-shapes.ts";
import type { TraceJson } from "../../../src/views/shapes.ts";
import { Deck } from "../deck/deck.tsx";
import { useStack } from "../deck/use-stack.ts";
import { useAnswer } from "../hub/use-answer.ts";
import { Pending, Pill } from "../parts/notes.tsx";
import { Page } from "../parts/page.tsx";
import { stateLabel } from "../parts/state-label.ts";
import { Controls } from "./controls.tsx";
import { Experiments } from "./experiments.tsx";
import { Figures } from "./figures.tsx";
import { Timeline } from "./timeline.tsx";
import { type Progress, useProgress } from "./use-progress.ts";

export function CampaignPage({ id }: { id: string }): JSX.Element {
  const path = `/api/jobs/${encodeURIComponent(id)}`;
  const progress = useProgress(path);
  const { answer: job, problem } = useAnswer<Job>(path, progress.version.value);
  return job ? (
    <Campaign path={path} job={job} progress={progress} />
  ) : (
    <Page title={id}>
      <Pending problem={problem} />
    </Page>
  );
}

function Campaign({ path, job, progress }: { path: string; job: Job; progress: Progress }): JSX.Element {
  const { answer: trace, problem } = useAnswer<TraceJson>(`${path}/trace?light=1`, job.status.version);
  // The stream starts by replaying the whole log, so it is opened after the charts are drawn.
  const isDrawn = Boolean(trace ?? problem);
  useEffect(() => (isDrawn ? progress.follow() : undefined), [isDrawn]);

  const items = useSignal(inDeckOrder(job.items));
  const stack = useStack(items);
  useLayoutEffect(() => {
    items.value = inDeckOrder(job.items);
  }, [job]);

  const { status } = job;
  const { word, tone } = stateLabel(status);
  const aside = (
    <>
      <Pill tone={tone}>{status.state === "done" ? status.phase : word}</Pill>
      {status.state !== "done" && <span class="faint">{status.phase}</span>}
    </>
  );
  return (
    <Page title={status.id} aside={aside} lead={status.objective} tools={<Controls job={job} />}>
      <Figures job={job} />
      <Deck stack={stack} />
      {trace ? (
        <Experiments path={path} job={job} experiments={trace.experiments} progress={progress} />
      ) : (
        <Pending problem={problem} />
      )}
      <Timeline lines={progress.lines} />
    </Page>
  );
}

function inDeckOrder(items: ApiItem[]): ApiItem[] {
  const groups = ["decide", "answer", "stopped", "news"];
  return items.toSorted((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group));
}
