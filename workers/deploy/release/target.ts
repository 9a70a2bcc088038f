import type { DeployRequest } from "../../../src/ports/deployments.ts";
import type { Release } from "./release.ts";

/** What to run, and what it may use. */
export type Service = Pick<DeployRequest, "campaign" | "start" | "setup" | "mounts"> & { env: Record<string, string> };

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

export const maxSetupMinutes = 30;
