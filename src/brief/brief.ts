import { z } from "zod";
import { Guard, Metric } from "../metrics/metric.ts";

const Budget = z.object({
  iterations: z.number(),
  /** Working time. Paused and queued time is free. */
  timeMs: z.number().nullable(),
  costUsd: z.number().nullable(),
  /** By the wall clock, which a pause does not stop. */
  until: z.number().nullable(),
});

const Search = z.object({
  parent: z.enum(["best", "baseline", "weighted"]),
  /** For the weighted draw. */
  seed: z.number(),
  lanes: z.number(),
  /** How many experiments in a row may bring no gain. */
  patience: z.number().nullable(),
});

const Evaluation = z.object({
  timeoutMs: z.number(),
  network: z.boolean(),
  /** Keeps other runs off its worker meanwhile. */
  exclusive: z.boolean(),
  /** How many runs make an estimate. Null finds out from the baseline whether one is enough. */
  repeats: z.number().nullable(),
});

/** For candidates that cost money to run. */
const Cost = z.object({
  estimator: z.string(),
  unit: z.string(),
  capPerCandidate: z.number().nullable(),
  campaignBudget: z.number().nullable(),
  /** The score that one unit of cost is worth when candidates are ranked. */
  weight: z.number(),
});

const FirstKeys = z.object({
  objective: z.string(),
  /** Empty until a drafted evaluator has been accepted. */
  evaluate: z.string(),
  setup: z.string().nullable(),
  direction: z.enum(["maximize", "minimize"]),
  target: z.number().nullable(),
  budget: Budget,
  search: Search,
  evaluation: Evaluation,
  cost: Cost.nullable(),
  rules: z.array(z.string()),
  protect: z.array(z.string()),
  gates: z.array(z.string()),
  holdout: z.object({ evaluate: z.string(), paths: z.array(z.string()) }).nullable(),
  start: z.string().nullable(),
  harness: z.string().nullable(),
});

/** What to achieve and how it is measured, with every default filled in. A stored brief may lack these keys. */
export const Brief = FirstKeys.extend({
  /** Null reads the figure that is named `score`. */
  metric: Metric.nullable().default(null),
  /** The unit that the target was given in, until it has been converted to the baseline's. */
  targetUnit: z.string().nullable().default(null),
  guards: z.array(Guard).default([]),
  /** When it is empty, whatever is not protected may change. */
  editable: z.array(z.string()).default([]),
  /** The part of `protect` that is there only because a command names or runs it. */
  implied: z.array(z.string()).default([]),
  /** Where commands run. Null is the root. */
  workdir: z.string().nullable().default(null),
  briefFile: z.string().default("kapso.yaml"),
});
export type Brief = z.infer<typeof Brief>;

/** What one source says of the brief: the repository's file, the flags or the chat form. */
export const BriefDraft = FirstKeys.extend({
  budget: Budget.partial(),
  search: Search.partial(),
  evaluation: Evaluation.partial(),
  metric: z.union([z.string(), Metric]).nullable(),
  targetUnit: z.string().nullable(),
  guards: z.array(Guard),
  editable: z.array(z.string()),
  workdir: z.string().nullable(),
  /** The file to read in the place of kapso.yaml, from the repository's root. */
  briefFile: z.string(),
  /** Added to the lists of the sources before it, which the keys of the same names would replace. */
  add: FirstKeys.pick({ gates: true, protect: true, rules: true })
    .extend({ guards: z.array(Guard) })
    .partial(),
}).partial();
export type BriefDraft = z.infer<typeof BriefDraft>;
