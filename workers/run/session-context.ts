import type { Session } from "../../src/model/tasks.ts";
import type { Attachments } from "./attachments.ts";
import type { Claim } from "./claim.ts";
import type { LockHandle } from "./machine-lock.ts";
import type { RunEnvironment } from "./run-environment.ts";
import type { WorkerContext } from "./worker-context.ts";

/** One run of a session, as its tools and its gate see it. */
export interface SessionContext {
  worker: WorkerContext;
  claim: Claim;
  session: Session;
  environment: RunEnvironment;
  lock: LockHandle;
  attachments: Attachments;
}
