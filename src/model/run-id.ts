import type { Campaign } from "./campaign.ts";
import { type Decision, refuse } from "./decision.ts";

/** Names one run. Whatever a run reports carries it. */
export interface RunId {
  task: number;
  epoch: number;
}

export function isLive(campaign: Campaign, run: RunId): boolean {
  const task = campaign.tasks[run.task];
  return task?.state === "running" && task.epoch === run.epoch;
}

export function refuseStale(run: RunId): Decision {
  return refuse("stale_run", `Run ${run.epoch} of task ${run.task} has ended or been taken over.`);
}
