/** A queue's workers and job counts. */
export interface QueueStats {
  /** With its label, if it has one: `sessions-gpu`. */
  name: string;
  workers: { id: string; machine: string }[];
  active: number;
  waiting: number;
}
