import { type Campaign, closedExperiments, unclosedSessions } from "../campaign/campaign.ts";
import type { Stop } from "../campaign/events.ts";
import { formatVersion } from "../campaign/format.ts";
import type { Task } from "../campaign/tasks.ts";
import { listedItems } from "../inbox/waiting.ts";
import { branchOf } from "../search/experiment.ts";
import { bestCandidate } from "../search/ranking.ts";
import { itemJson, sessionName } from "./item-json.ts";
import { envFileOf } from "./places.ts";
import type { StatusJson } from "./shapes.ts";
import { describeStop } from "./stop-words.ts";

export function statusJson(campaign: Campaign): StatusJson {
  const { stop, halting, seed, brief } = campaign;
  return {
    format_version: formatVersion,
    campaign: campaign.id,
    version: campaign.chat.changedAt,
    folder: campaign.folder,
    env_file: envFileOf(campaign),
    owner: campaign.owner.name,
    objective: brief.objective,
    state: stop ? "done" : halting ? "stopping" : seed ? "running" : "starting",
    phase: phaseOf(campaign),
    ...stopJson(stop),
    target: brief.target,
    baseline: campaign.baseline?.score ?? null,
    best_score: bestCandidate(campaign)?.score ?? null,
    experiments: closedExperiments(campaign).length,
    iterations: brief.budget.iterations,
    cost_usd: campaign.spend.costUsd,
    requests: listedItems(campaign).map((item) => itemJson(campaign, item)),
    updated_at: new Date(campaign.updatedAt).toISOString(),
  };
}

export function stopJson(stop: Stop | null): Pick<StatusJson, "stopped_reason" | "stop_detail" | "error"> {
  const error = stop?.fault ? { cause: stop.fault.cause, fix: stop.fault.fix } : null;
  return { stopped_reason: stop?.reason ?? null, stop_detail: stop?.detail ?? null, error };
}

/** The checkpoint: where a resume would go on from. It stays `running` until the goal or the budget ends the search. */
export function runStateJson(campaign: Campaign): object {
  const reason = campaign.stop?.reason ?? null;
  const goesOn = reason === null || ["waiting_for_user", "stopped", "failed"].includes(reason);
  return {
    format_version: formatVersion,
    campaign: campaign.id,
    version: campaign.chat.changedAt,
    status: goesOn ? "running" : "completed",
    last_stop: reason,
    completed_iterations: closedExperiments(campaign).length,
    cost_usd: campaign.spend.costUsd,
    sessions: unclosedSessions(campaign).map((session) => ({
      id: sessionName(campaign, session),
      role: session.role,
      agent: session.agent.kind,
      state: session.state,
      branch: session.experiment === null ? null : branchOf(session.experiment),
      commit: session.save?.code ?? session.commit,
      waiting_on: session.waitingOn,
    })),
  };
}

function phaseOf(campaign: Campaign): string {
  if (campaign.stop) return describeStop(stopJson(campaign.stop));
  if (campaign.halting) return "saving its work";
  if (!campaign.seed) return "copying the repository";
  const tasks = campaign.tasks.filter(({ state }) => state === "running" || state === "due");
  return tasks.map((task) => (task.state === "due" ? `queued: ${doing(task)}` : doing(task))).join(", ");
}

function doing(task: Task): string {
  const subject = task.experiment === null ? "the baseline" : `experiment ${task.experiment}`;
  if (task.kind === "evaluation") return `measuring ${subject}`;
  return `${{ ideate: "choosing an idea for", implement: "implementing", judge: "judging" }[task.role]} ${subject}`;
}
