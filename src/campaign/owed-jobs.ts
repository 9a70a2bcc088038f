import { z } from "zod";
import { chatServices } from "../../config/settings.ts";
import { isLeftToHub } from "../errands/errands.ts";
import { isCallback } from "../search/callback.ts";
import { type Campaign, errandOf, isInHand } from "./campaign.ts";
import type { Task } from "./tasks.ts";
import { nextTick } from "./tick.ts";

export const queueNames = ["sessions", "evaluations", "chores", ...chatServices] as const;
export type QueueName = (typeof queueNames)[number];

/** A job carries ids only. Its own id holds the version that owed it, so no id is needed twice. */
export const Job = z.object({
  id: z.string(),
  queue: z.enum(queueNames),
  kind: z.enum(["run", "resume", "seed", "errand", "tick", "record", "show"]),
  campaign: z.string(),
  /** Only workers with this label take it. */
  label: z.string().optional(),
  /** When it falls due, if that is not at once. */
  at: z.number().optional(),
});
export type Job = z.infer<typeof Job>;

/** What must happen next. A debt stands until a result changes the state, whatever becomes of its job. */
export function owedJobs(campaign: Campaign): Job[] {
  const { id, home, chat } = campaign;
  const live = !campaign.halting && !campaign.stop;
  const jobs = campaign.tasks
    .filter(
      (task) =>
        task.state === "running" || (live && task.state === "due" && !isCallback(task) && isInHand(campaign, task)),
    )
    .map((task) => jobFor(campaign, task));

  if (live && !campaign.seed) jobs.push(job(id, "chores", "seed", campaign.resumed.version));
  const errand = errandOf(campaign);
  if (live && errand && isLeftToHub(campaign, errand)) jobs.push(job(id, "chores", "errand", errand.begunAt));
  const at = nextTick(campaign);
  if (at !== null) jobs.push({ id: `${id}_tick_at${at}`, queue: "chores", kind: "tick", campaign: id, at });
  // The id holds still while the chat is behind, so a burst of changes is one delivery.
  if (home && chat.shownAt < chat.changedAt) jobs.push(job(id, home.service, "show", chat.shownAt));
  return [...jobs, recordJob(campaign)];
}

/** The one debt that no event clears: the log cannot say that its own copy is complete. */
export function recordJob({ id, version }: Campaign): Job {
  return job(id, "chores", "record", version);
}

export function jobFor(campaign: Campaign, task: Task): Job {
  const id = `${campaign.id}_task${task.id}_v${task.dueAt}`;
  const where = { campaign: campaign.id, ...(campaign.label && { label: campaign.label }) };
  if (task.kind === "evaluation") return { id, queue: "evaluations", kind: "run", ...where };
  return { id, queue: "sessions", kind: task.save ? "resume" : "run", ...where };
}

function job(campaign: string, queue: QueueName, kind: Job["kind"], version: number): Job {
  return { id: `${campaign}_${kind}_v${version}`, queue, kind, campaign };
}
