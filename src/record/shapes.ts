// What Kapso writes for others to read: the files under .kapso/, and every command's --json.
import { z } from "zod";

const text = z.string().nullable();
const figure = z.number().nullable();

/** A failure of the machinery. */
const Failure = z.object({ cause: z.string(), fix: text });

const ItemBase = z.object({
  /** `churn-7.1` */
  id: z.string(),
  number: z.number(),
  campaign: z.string(),
  state: z.enum(["open", "answered", "declined", "closed"]),
  experiment: figure,
  session: text,
  agent: text,
  /** The experiment and its idea. */
  for: z.string(),
  opened_at: z.string(),
  settled_by: text,
  reply: text,
  /** Why the campaign has not gone on, although this is answered. */
  not_resumed: Failure.nullable(),
});

const RequestJson = ItemBase.extend({
  kind: z.literal("request"),
  key: z.string(),
  hit: z.string(),
  tried: z.string(),
  fix: z.string(),
  next_steps: z.string(),
  previous_reply: text,
});

export const ItemJson = z.discriminatedUnion("kind", [RequestJson]);
export type ItemJson = z.infer<typeof ItemJson>;

export const StatusJson = z.object({
  format_version: z.number(),
  campaign: z.string(),
  /** The version of the log that this shows. */
  version: z.number(),
  folder: z.string(),
  env_file: z.string(),
  owner: z.string(),
  objective: z.string(),
  /** `done` means that nothing runs, and `stopped_reason` says why. */
  state: z.enum(["starting", "running", "stopping", "done"]),
  /** The same in a few words. */
  phase: z.string(),
  stopped_reason: text,
  stop_detail: text,
  error: Failure.nullable(),
  target: figure,
  baseline: figure,
  best_score: figure,
  experiments: z.number(),
  iterations: z.number(),
  cost_usd: figure,
  /** What waits on a person. */
  requests: z.array(ItemJson),
  updated_at: z.string(),
});
export type StatusJson = z.infer<typeof StatusJson>;

const BriefJson = z.object({
  objective: z.string(),
  evaluate: z.string(),
  setup: text,
  direction: z.enum(["maximize", "minimize"]),
  target: figure,
  budget: z.object({ iterations: z.number(), time: text, cost_usd: figure }),
  rules: z.array(z.string()),
  protect: z.array(z.string()),
  gates: z.array(z.string()),
  holdout: z.object({ evaluate: z.string(), paths: z.array(z.string()) }).nullable(),
  start: text,
});

export const SolutionJson = z.object({
  format_version: z.number(),
  brief: BriefJson,
  campaign: z.string(),
  folder: z.string(),
  branch: text,
  commit: text,
  base_commit: text,
  score: figure,
  baseline: figure,
  goal_achieved: z.boolean(),
  stopped_reason: text,
  stop_detail: text,
  error: Failure.nullable(),
  experiments: z.number(),
  experiments_total: z.number(),
  cost_usd: figure,
  tokens: z.object({ input: z.number(), cached: z.number(), output: z.number() }),
  requests: z.array(ItemJson),
  feedback: z
    .object({ experiment: z.number(), text: z.string(), evaluation_valid: z.boolean(), goal_achieved: z.boolean() })
    .nullable(),
  evaluator: z.null(),
  harness: z.null(),
  verification: z.null(),
  rejected_candidates: z.array(z.object({ experiment: z.number(), branch: z.string(), reason: z.string() })),
  callback_metrics: z.record(z.string(), z.number()).nullable(),
  callback_primary_metric: text,
  experience: z.array(z.never()),
  session_failures: z.array(
    z.object({
      label: z.string(),
      module: z.string(),
      host: z.string(),
      exit: z.enum(["error", "timeout", "refused"]),
      error: z.string(),
    }),
  ),
});
export type SolutionJson = z.infer<typeof SolutionJson>;
