import { z } from "zod";

export const agentKinds = ["claude-code", "codex", "acp", "command"] as const;
export type AgentKind = (typeof agentKinds)[number];

export const chatServices = ["slack", "discord"] as const;
export type ChatService = (typeof chatServices)[number];

export const AgentSettings = z.object({
  kind: z.enum(agentKinds),
  model: z.string().nullable(),
  /** The program and its arguments. Required for `command`; for the others it replaces the program on PATH. */
  command: z.array(z.string()).nullable(),
  /** Names of the hub's own variables to pass on. */
  env: z.array(z.string()),
});
export type AgentSettings = z.infer<typeof AgentSettings>;

export interface Project {
  name: string;
  /** An absolute path or a git URL. */
  repo: string;
  /** Null means the `.env` of a local repository. */
  envFile: string | null;
  channels: string[];
  mounts: string[];
  caches: string[];
  gpu: boolean;
  /** Names from `people`. Null lets every member in. */
  members: string[] | null;
}

export interface Person {
  name: string;
  role: "admin" | "member" | "viewer";
  slack: string | null;
  discord: string | null;
}

/** The operator's config over the packaged defaults. Every path in it is absolute. */
export interface Settings {
  projects: Project[];
  people: Person[];
  /** For `ideate` and `judge`, true means the implementer's agent and false skips the step. */
  agents: { implement: AgentSettings; ideate: AgentSettings | boolean; judge: AgentSettings | boolean };
  inbox: { enabled: boolean; stopGraceSeconds: number; registry: string };
  tools: { notifyUser: boolean; askUser: boolean };
  limits: { dailyCostUsd: number | null };
  sandbox: "auto" | "bubblewrap" | "none";
  /** How many jobs of each queue one worker runs at once. */
  concurrency: { sessions: number; evaluations: number };
}
