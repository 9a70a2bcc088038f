/** Who takes jobs from a queue, and how many there are to take. */
export interface QueueStats {
  /** With its label, if it has one: `sessions-gpu`. */
  name: string;
  workers: { id: string; machine: string }[];
  active: number;
  waiting: number;
}
