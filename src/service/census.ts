import type { QueueName } from "../campaign/owed-jobs.ts";

/** Who takes jobs from a queue, and how many there are to take. */
export interface QueueCensus {
  name: QueueName;
  workers: { id: string; machine: string }[];
  active: number;
  waiting: number;
}
