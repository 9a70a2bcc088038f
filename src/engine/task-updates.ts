import type { Campaign } from "../model/campaign.ts";
import { type Decision, record, unchanged } from "../model/decision.ts";
import { isLive, type RunId } from "../model/run-id.ts";
import type { Queued } from "../model/tasks.ts";
import { jobFor } from "./outbox.ts";

/** An update from a queued or running task. One that arrives after its run has ended is dropped. */
export type TaskUpdate =
  | { type: "Progress"; run: RunId; line: string }
  | { type: "Checkpoint"; run: RunId; code: string }
  | { type: "ReadLesson"; run: RunId; lesson: string }
  | { type: "Queued"; job: string; queued: Queued };

export function recordUpdate(campaign: Campaign, update: TaskUpdate): Decision {
  if (update.type === "Queued") {
    const task = campaign.tasks.find((each) => each.state === "due" && jobFor(campaign, each).id === update.job);
    const hasChanged = task && !campaign.stop && JSON.stringify(task.queued) !== JSON.stringify(update.queued);
    return hasChanged ? record({ type: "TaskQueued", task: task.id, queued: update.queued }) : unchanged;
  }
  const { task } = update.run;
  if (!isLive(campaign, update.run)) return unchanged;
  if (update.type === "Progress") return record({ type: "RunProgressed", task, line: update.line });
  if (update.type === "Checkpoint") return record({ type: "RunCheckpointed", task, code: update.code });
  const experiment = campaign.experiments[campaign.tasks[task]?.experiment ?? -1];
  if (!experiment || experiment.lessons.includes(update.lesson)) return unchanged;
  return record({ type: "LessonRead", experiment: experiment.number, lesson: update.lesson });
}
