// What the terminal and the library are told while they follow a campaign.
import { z } from "zod";
import { StatusJson, StoredSolution } from "./shapes.ts";

/** A candidate that waits for the launching program's own evaluation. */
const PendingCallback = z.object({
  task: z.number(),
  campaign: z.string(),
  experiment: z.number(),
  branch: z.string(),
  commit: z.string(),
  score: z.number().nullable(),
});
export type PendingCallback = z.infer<typeof PendingCallback>;

export const Update = z.object({
  status: StatusJson,
  lines: z.array(z.string()),
  activity: z.string().nullable(),
  callbacks: z.array(PendingCallback),
});
export type Update = z.infer<typeof Update>;

/** Where a campaign stands. It has a Solution once it has stopped. */
export const Standing = z.object({ status: StatusJson, solution: StoredSolution.nullable() });
export type Standing = z.infer<typeof Standing>;
