import type { Campaign } from "../../model/campaign.ts";
import { type Decision, record, unchanged } from "../../model/decision.ts";
import type { CallbackResult } from "../../model/experiment.ts";
import type { Task } from "../../model/tasks.ts";

export type ReturnCallback = { type: "ReturnCallback"; task: number; result: CallbackResult };

export function isCallback(task: Task): boolean {
  return task.kind === "evaluation" && task.purpose === "callback";
}

/** The launching program's evaluations. Each stays pending until it returns a result, even across restarts. */
export function pendingCallbacks(campaign: Campaign): Task[] {
  if (campaign.stop || campaign.halting) return [];
  return campaign.tasks.filter((task) => task.state === "due" && isCallback(task));
}

export function returnCallback(campaign: Campaign, { task: id, result }: ReturnCallback): Decision {
  const task = campaign.tasks[id];
  if (!task || !isCallback(task) || task.state !== "due" || task.experiment === null) return unchanged;
  return record(
    { type: "CallbackReturned", experiment: task.experiment, result },
    { type: "RunEnded", task: id, next: "closed" },
  );
}
