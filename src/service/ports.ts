/** What a campaign's code starts from. */
export interface Seed {
  /** The parentless commit on `main` in the campaign's folder. */
  commit: string;
  /** The source's own HEAD, where it has one. */
  sourceCommit: string | null;
  /** What the start line must say, such as that uncommitted changes were taken along. */
  notes: string[];
}

export interface Source {
  /** An absolute path or a git URL. */
  repo: string;
  /** A ref of the source. Null takes a local source as it stands, and a remote one at its default branch. */
  base: string | null;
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
