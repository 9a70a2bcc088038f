import type { AgentSettings } from "../../config/settings.ts";
import { type Campaign, taskOf } from "../campaign/campaign.ts";
import type { Event } from "../campaign/events.ts";
import type { Role } from "../campaign/runs.ts";
import type { Experiment } from "./experiment.ts";
import { bestSoFar } from "./ranking.ts";

export function openExperiment(campaign: Campaign, seedCommit: string): Event {
  const parent = bestSoFar(campaign);
  return { type: "ExperimentOpened", parent: parent?.number ?? null, parentCommit: parent?.commit ?? seedCommit };
}

/** An experiment goes from idea to implementation, measurement and judgement, one task at a time. */
export function nextStep(campaign: Campaign, experiment: Experiment): Event[] {
  const tasks = experiment.tasks.map((id) => taskOf(campaign, id));
  if (tasks.some((task) => task.state !== "closed")) return [];

  const { agents } = campaign;
  const { number } = experiment;
  const commit = experiment.commit ?? experiment.parentCommit;
  const had = (role: Role): boolean => tasks.some((task) => task.kind === "session" && task.role === role);
  const session = (role: Role, agent: AgentSettings): Event[] => [
    { type: "SessionOpened", role, agent, experiment: number, commit },
  ];

  if (agents.ideate && tasks.length === 0) return session("ideate", agents.ideate);
  if (!had("implement")) return session("implement", agents.implement);
  if (!experiment.measurement) return [{ type: "EvaluationOrdered", purpose: "candidate", experiment: number, commit }];
  if (agents.judge && !had("judge")) return session("judge", agents.judge);
  return [{ type: "ExperimentClosed", experiment: number }];
}
