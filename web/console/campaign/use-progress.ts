import { type ReadonlySignal, useSignal } from "@preact/signals";
import type { JobActivity, JobProgress } from "../../../src/views/api-shapes.ts";
import { listen } from "../hub/listen.ts";

export interface Progress {
  /** The log's version, which says when to ask for the rest again. */
  version: ReadonlySignal<number>;
  /** What has happened. */
  lines: ReadonlySignal<JobActivity[]>;
  /** What the live runs have done since the page opened. */
  activity: ReadonlySignal<JobActivity[]>;
  /** Opens the stream, and gives the way to close it. */
  follow(): () => void;
}

const kept = 200;

export function useProgress(path: string): Progress {
  const version = useSignal(-1);
  const lines = useSignal<JobActivity[]>([]);
  const activity = useSignal<JobActivity[]>([]);

  function follow(): () => void {
    let phase = "";
    const on = {
      progress(told: JobProgress, id: string): void {
        // A stream that is opened again may begin with what it has told already.
        const isNew = ({ at, line }: JobActivity): boolean =>
          !lines.value.some((old) => old.at === at && old.line === line);
        const all = [...lines.value, ...told.lines.slice(-kept).filter(isNew)];
        lines.value = all.toSorted((a, b) => a.at.localeCompare(b.at)).slice(-kept);
        // Another run has begun, and the saved conversation holds what the last one did.
        if (told.status.phase !== phase) activity.value = [];
        phase = told.status.phase;
        version.value = Math.max(version.value, Number(id));
      },
      activity(line: JobActivity): void {
        activity.value = [...activity.value, line].slice(-kept);
      },
    };
    return listen(`${path}/stream`, { on });
  }
  return { version, lines, activity, follow };
}
