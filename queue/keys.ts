import type { QueueName } from "../src/campaign/owed-jobs.ts";
import type { Index } from "../src/service/ports.ts";

/** Every key that Kapso uses. They share one prefix, so a Redis can be shared. */
export const keys = {
  /** A list of entries. */
  log: (campaign: string): string => `kapso:log:${campaign}`,
  snapshot: (campaign: string): string => `kapso:snapshot:${campaign}`,
  /** The first outcome, with an expiry. */
  delivery: (id: string): string => `kapso:delivery:${id}`,
  once: (key: string): string => `kapso:once:${key}`,
  /** A sorted set of campaign ids by time, or of a pile's items by place. */
  index: (index: Index): string => `kapso:index:${index}`,
  /** A set of the piles that may hold something. */
  piles: "kapso:piles",
  /** A sorted set of jobs, by when to make sure that BullMQ has them. */
  owed: (queue: QueueName): string => `kapso:owed:${queue}`,
  /** Hashes of dollars by account, and a count of the changes to them. */
  reserved: "kapso:reserved",
  ledgerVersion: "kapso:ledger-version",
  spend: (day: string): string => `kapso:spend:${day}`,
  readMarks: (person: string): string => `kapso:read:${person}`,
  /** A hash of what each token, sign-in link and cookie stands for, by its digest. */
  passes: "kapso:passes",
  values: "kapso:values",
  counts: "kapso:counts",
  markers: "kapso:markers",
  bullmq: "kapso:jobs",
  /** A channel. A message is a campaign's id, and after a space any remark. */
  news: "kapso:news",
};
