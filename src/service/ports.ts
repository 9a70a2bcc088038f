import type { FileVariables } from "../../config/files/env-references.ts";
import type { Tree } from "../brief/load-brief.ts";
import type { Campaign } from "../campaign/campaign.ts";
import type { Entry } from "../campaign/events.ts";
import type { Launch, Pinned, Seed } from "../campaign/launch.ts";
import type { DatasetVersion, Supplied } from "../code/datasets.ts";

export type { Seed };

export interface Source {
  /** An absolute path or a git URL. */
  repo: string;
  /** A ref of the source. Null takes a local source as it stands, and a remote one at its default branch. */
  base: string | null;
}

/** The hub's files. Its methods throw an InputError for what a person can mend. */
export interface Folders {
  treeOf(source: Source): Promise<Tree>;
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
  env(campaign: string): Promise<FileVariables>;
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
