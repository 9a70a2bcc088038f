import type { Release } from "./release.ts";

/** What to run, and what it may use. */
export interface Service {
  campaign: string;
  /** A shell command that listens on `$PORT`. */
  start: string;
  setup: string | null;
  env: Record<string, string>;
  /** Read-only, at the same paths inside. */
  mounts: string[];
}

/** A place where releases run. Only `start` needs more than the release's folder, so any process can do the rest. */
export interface Target {
  /** What a release gets here without env files. */
  variables(release: Release): Record<string, string>;
  start(release: Release, service: Service): Promise<Started>;
  isRunning(release: Release): Promise<boolean>;
  /** Bounded, with secrets masked. */
  log(release: Release): Promise<string>;
  /** Returns when it is gone. Harmless for a release that has ended or never began. */
  stop(release: Release): Promise<void>;
}

export interface Started {
  url: string;
  /** Lets the service outlive this process. */
  detach(): void;
}

export const MAX_SETUP_MINUTES = 30;
