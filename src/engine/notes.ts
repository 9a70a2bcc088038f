import type { Campaign } from "../model/campaign.ts";
import { type Decision, record, unchanged } from "../model/decision.ts";
import { isLive, type RunId } from "../model/run-id.ts";
import type { Queued } from "../model/tasks.ts";
import { jobFor } from "./outbox.ts";

/** Word from a task on its way. One that comes late is dropped. */
export type Note =
  | { type: "Progress"; run: RunId; line: string }
  | { type: "Checkpoint"; run: RunId; code: string }
  | { type: "ReadLesson"; run: RunId; lesson: string }
  | { type: "Queued"; job: string; queued: Queued };

export function note(campaign: Campaign, said: Note): Decision {
  if (said.type === "Queued") {
    const task = campaign.tasks.find((each) => each.state === "due" && jobFor(campaign, each).id === said.job);
    const isNews = task && !campaign.stop && JSON.stringify(task.queued) !== JSON.stringify(said.queued);
    return isNews ? record({ type: "TaskQueued", task: task.id, queued: said.queued }) : unchanged;
  }
  const { task } = said.run;
  if (!isLive(campaign, said.run)) return unchanged;
  if (said.type === "Progress") return record({ type: "RunProgressed", task, line: said.line });
  if (said.type === "Checkpoint") return record({ type: "RunCheckpointed", task, code: said.code });
  const experiment = campaign.experiments[campaign.tasks[task]?.experiment ?? -1];
  if (!experiment || experiment.lessons.includes(said.lesson)) return unchanged;
  return record({ type: "LessonRead", experiment: experiment.number, lesson: said.lesson });
}
