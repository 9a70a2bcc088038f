import type { FileVariables } from "../../lib/files/env-references.ts";
import type { DatasetVersion, Supplied } from "../model/datasets.ts";

/** All that a worker gets from the hub. */
export interface RunResources {
  /** Where git fetches a campaign's commits and pushes its saves. */
  remote(campaign: string): Promise<string>;
  /** Only where the remote is on another machine. */
  transport?: GitTransport;
  /** The env files as they are now: the campaign's over those it was granted, over the project's. */
  env(campaign: string): Promise<FileVariables>;
  /** Copies what people put in the campaign's `kapso_datasets/` into a fresh clone. Returns the paths it wrote. */
  copyDatasets(campaign: string, clone: string): Promise<string[]>;
}

export interface GitTransport {
  /** Runs a fetch or a push with the variables that let git in, for as long as the hub is away. */
  transfer(git: (env: Record<string, string>) => Promise<string>): Promise<string>;
  /** Git's options for a person who pushes from the worker's shell. They hold no secret. */
  byHand: string[];
}

/** What people put in a campaign's `kapso_datasets/`. */
export interface DatasetStore {
  list(): Promise<Supplied[]>;
  read(path: string): Promise<NodeJS.ReadableStream>;
  copy(path: string, to: string): Promise<void>;
  record(copied: DatasetVersion[]): Promise<void>;
}
