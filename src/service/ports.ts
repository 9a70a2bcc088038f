import type { Ledger } from "../approvals/caps.ts";
import type { Campaign } from "../campaign/campaign.ts";
import type { Entry } from "../campaign/events.ts";
import type { Launch, Pinned, Seed } from "../campaign/launch.ts";
import type { Job } from "../campaign/owed-jobs.ts";
import type { DatasetVersion, Supplied } from "../code/datasets.ts";

export type { Seed };

/** The campaigns' logs and what is kept beside them. It knows no rules. */
export interface Log {
  /** The entries after a version. */
  read(campaign: string, after: number): Promise<Entry[]>;
  snapshot(campaign: string): Promise<string | null>;
  /** All or nothing. The jobs that it owes are queued straight afterwards. */
  write(write: Write): Promise<"written" | "conflict" | { firstOutcome: string }>;
  /** Removes a finished campaign, unless it has moved past that version. */
  erase(what: Pick<Write, "campaign" | "expected" | "places"> & { messages: string[] }): Promise<boolean>;
  /** Runs work while no other hub runs any under the same name. */
  exclusively<T>(name: string, work: (confirm: ConfirmHold) => Promise<T>): Promise<T>;
  isOwed(job: Job): Promise<boolean>;
  /** Clears a debt that no event does. */
  settle(job: Job): Promise<void>;
  /** Calls back when the log may have grown, and with each passing remark. Null hears every campaign. Returns the way to stop. */
  listen(campaign: string | null, listener: (remark: string | null) => void): () => void;
  /** Tells whoever is listening now what a run is doing. It is not stored. */
  remark(campaign: string, remark: string): void;
  /** 1, 2, 3 and so on for each name. */
  count(name: string): Promise<number>;
  /** An index's members, the latest first. */
  list(index: Index, offset: number, limit: number): Promise<string[]>;
  size(index: Index): Promise<number>;
  /** The names of the deck's piles. */
  piles(): Promise<string[]>;
  /** One page of some piles, merged by place. */
  deal(wanted: Deal): Promise<Dealt>;
  /** The ids of the items that a person has read. A mark goes when its item leaves the deck. */
  readMarks(person: string): Promise<string[]>;
  markRead(person: string, item: string): Promise<void>;
  /** The marker of the card that a chat message shows. */
  markerAt(message: string): Promise<string | null>;
  /** The version changes whenever any money moves. */
  ledger(day: string): Promise<Ledger & { version: number }>;
  /** A small value that is no part of any campaign, such as how far catch-up has read. */
  recall(name: string): Promise<string | null>;
  remember(name: string, value: string): Promise<void>;
  /** True for the first caller with this key within the time. */
  once(key: string, forMs: number): Promise<boolean>;
}

/**
 * A hold lapses while Redis or its holder is away, so work calls this before each step that must not be taken twice.
 * If the hold is gone it throws, and the work is begun again under a new one.
 */
export type ConfirmHold = () => Promise<void>;

export type CampaignIndex = "all" | "live" | "waiting";
/** A pile's members are items' ids. */
export type Index = CampaignIndex | `pile:${string}`;

export interface Deal {
  /** What lies before a pile's `from` is left out. */
  piles: { name: string; from: number }[];
  /** Whose marks say what is unread. */
  reader: string | null;
  /** A place, or an item's id. */
  offset: number | string;
  limit: number;
}

export interface Dealt {
  items: { id: string; unread: boolean }[];
  offset: number;
  /** Of each pile. */
  sizes: number[];
  unread: number;
}

export interface Write {
  campaign: string;
  /** The version that the decision was made on. */
  expected: number;
  entries: Entry[];
  delivery: { id: string; outcome: string; keepMs: number };
  /** The ledger's version, when the decision went by it. */
  expectedLedger?: number;
  /** A place of null takes the member out of the index. */
  places: { index: Index; member: string; place: number | null }[];
  markers: Record<string, string>;
  /** Dollars to add to each account. */
  money: { day: string; accounts: string[]; spent: number; reserved: number } | null;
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
  /** Where a harness of this name is, once it and the sources of lessons are known to be sound. */
  checkKit(wanted: Launch["kit"]): Promise<string | null>;
  /** The bank of a repository that is no project's. */
  bankFor(name: string): string;
  seed(campaign: Campaign): Promise<{ seed: Seed; pinned: Pinned }>;
  /** Every campaign folder that this hub knows of. */
  known(): Promise<string[]>;
  readLog(folder: string): Promise<Entry[]>;
  /** Why a finished campaign's folder must stay, or null. */
  whyKeep(campaign: Campaign): Promise<string | null>;
  remove(campaign: Campaign): Promise<void>;
  /** Brings the readable record and the branches up to this state. */
  record(campaign: Campaign, read: (after: number) => Promise<Entry[]>): Promise<void>;
  diff(campaign: Campaign, from: string, to: string): Promise<string>;
  setVariable(envFile: string, name: string, value: string, options?: { onlyIfSet: boolean }): Promise<void>;
  /** Returns the name that the file got in `kapso_datasets/`. */
  addDataset(campaign: Campaign, upload: Upload): Promise<string>;
}

export interface Upload {
  name: string;
  content: AsyncIterable<Uint8Array>;
  maxBytes: number;
}

/** All that a worker gets from the hub. */
export interface Depot {
  /** Where git fetches a campaign's commits and pushes its saves. */
  remote(campaign: string): Promise<string>;
  /** Only where the remote is on another machine. */
  line?: GitLine;
  /** The env files as they are now: the campaign's over those it was granted, over the project's. */
  env(campaign: string): Promise<Record<string, string>>;
  /** Copies what people put in the campaign's `kapso_datasets/` into a fresh clone. Returns the paths it wrote. */
  copyDatasets(campaign: string, clone: string): Promise<string[]>;
}

export interface GitLine {
  /** Runs a fetch or a push with the variables that let git in, for as long as the hub is away. */
  transfer(git: (env: Record<string, string>) => Promise<string>): Promise<string>;
  /** Git's options for a person who pushes from the worker's shell. They hold no secret. */
  byHand: string[];
}

/** What people put in a campaign's `kapso_datasets/`. */
export interface Shelf {
  list(): Promise<Supplied[]>;
  read(path: string): Promise<NodeJS.ReadableStream>;
  copy(path: string, to: string): Promise<void>;
  record(copied: DatasetVersion[]): Promise<void>;
}
