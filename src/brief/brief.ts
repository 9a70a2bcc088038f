import { z } from "zod";

export const Budget = z.object({
  iterations: z.number(),
  /** Working time. Paused and queued time is free. */
  timeMs: z.number().nullable(),
  costUsd: z.number().nullable(),
});
export type Budget = z.infer<typeof Budget>;

/** What to achieve and how it is measured, with every default filled in. */
export const Brief = z.object({
  objective: z.string(),
  evaluate: z.string(),
  setup: z.string().nullable(),
  direction: z.enum(["maximize", "minimize"]),
  target: z.number().nullable(),
  budget: Budget,
  rules: z.array(z.string()),
  protect: z.array(z.string()),
  gates: z.array(z.string()),
  holdout: z.object({ evaluate: z.string(), paths: z.array(z.string()) }).nullable(),
  start: z.string().nullable(),
});
export type Brief = z.infer<typeof Brief>;

/** What one source says of the brief: the repository's file, the flags or the chat form. */
export const BriefDraft = Brief.extend({ budget: Budget.partial() }).partial();
export type BriefDraft = z.infer<typeof BriefDraft>;
