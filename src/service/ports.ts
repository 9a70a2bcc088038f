import type { Campaign } from "../campaign/campaign.ts";
import type { Entry } from "../campaign/events.ts";
import type { Launch, Seed } from "../campaign/launch.ts";
import type { Job } from "../campaign/owed-jobs.ts";

export type { Seed };

/** The campaigns' logs and what is kept beside them. It knows no rules. */
export interface Log {
  /** The entries after a version. */
  read(campaign: string, after: number): Promise<Entry[]>;
  snapshot(campaign: string): Promise<string | null>;
  /** All or nothing. Once it is written, the jobs that it owes are queued. */
  write(write: Write): Promise<"written" | "conflict" | { firstOutcome: string }>;
  /** Clears a debt that no event does. */
  settle(job: Job): Promise<void>;
  /** Calls back when the log may have grown, and with each passing remark. Returns the way to stop. */
  listen(campaign: string, listener: (remark: string | null) => void): () => void;
  /** Tells whoever is listening now what a run is doing. It is not stored. */
  remark(campaign: string, remark: string): void;
  /** 1, 2, 3 and so on for each name. */
  count(name: string): Promise<number>;
  /** Campaign ids, the latest first. */
  list(index: Index, offset: number, limit: number): Promise<string[]>;
  /** The marker of the card that a chat message shows. */
  markerAt(message: string): Promise<string | null>;
  spentOn(day: string): Promise<number>;
  /** True for the first caller with this key within the time. */
  once(key: string, forMs: number): Promise<boolean>;
}

export type Index = "all" | "live" | "waiting";

export interface Write {
  campaign: string;
  /** The version that the decision was made on. */
  expected: number;
  entries: Entry[];
  delivery: { id: string; outcome: string; keepMs: number };
  /** The campaign's place in each index. Null takes it out. */
  indexes: Record<Index, number | null>;
  markers: Record<string, string>;
  spend: { day: string; usd: number } | null;
  owed: { added: Job[]; cleared: Job[] };
  snapshot: string | null;
}

export interface Source {
  /** An absolute path or a git URL. */
  repo: string;
  /** A ref of the source. Null takes a local source as it stands, and a remote one at its default branch. */
  base: string | null;
}

/** The hub's files. Its methods throw an InputError for what a person can mend. */
export interface Folders {
  /** A source's `kapso.yaml`, if it has one. */
  readBrief(source: Source): Promise<Uint8Array | null>;
  listFiles(source: Source): Promise<string[]>;
  /** The env file that a campaign of this source reads, once it is known to be readable. */
  findEnvFile(source: Source, named: { path: string; mustExist: boolean } | null): Promise<string | null>;
  /** Takes a folder for a new campaign. Null when the default one for that id is in use. */
  reserve(id: string, output: string | null): Promise<string | null>;
  register(launch: Launch): Promise<void>;
  seed(campaign: Campaign): Promise<Seed>;
  /** Brings the readable record and the branches up to this state. */
  record(campaign: Campaign, read: (after: number) => Promise<Entry[]>): Promise<void>;
  diff(campaign: Campaign, from: string, to: string): Promise<string>;
}

/** All that a worker gets from the hub. */
export interface Depot {
  /** Where git fetches a campaign's commits and pushes its saves. */
  remote(campaign: string): Promise<string>;
  /** The env files as they are now: the campaign's over the project's. */
  env(campaign: string): Promise<Record<string, string>>;
  /** Copies what people put in the campaign's `kapso_datasets/` into a fresh clone. Returns the paths it wrote. */
  copyDatasets(campaign: string, clone: string): Promise<string[]>;
}
