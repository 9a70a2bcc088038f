import { join } from "node:path";
import type { Consumer } from "../../queue/consume.ts";
import type { Store } from "../../queue/open-store.ts";
import { openWorkspaces } from "../../workers/clones/workspaces.ts";
import { runEvaluation } from "../../workers/evaluation/run-evaluation.ts";
import { openFloor } from "../../workers/floor.ts";
import { runSession } from "../../workers/sessions/run-session.ts";
import { openToolServer } from "../../workers/tools/tool-server.ts";
import type { Workbench } from "../../workers/workbench.ts";

export interface WorkerParts extends Pick<Workbench, "campaigns" | "depot" | "settings" | "sandbox" | "log"> {
  store: Store;
  home: string;
  env: NodeJS.ProcessEnv;
  /** It takes the jobs of projects that require one of these, and of those that require none. */
  labels?: string[];
}

/** Takes sessions and evaluations until it is drained. */
export async function startWorker({ store, home, env, labels = [], ...parts }: WorkerParts): Promise<Consumer> {
  const workspaces = openWorkspaces({ root: join(home, "clones"), depot: parts.depot });
  const bench: Workbench = {
    ...parts,
    workspaces,
    tools: await openToolServer(parts.log),
    floor: openFloor(),
    hostEnv: env,
  };
  await workspaces.sweep().catch((err: unknown) => parts.log.warn({ err }, "Could not remove old clones"));

  const { concurrency } = parts.settings();
  const consumers = [undefined, ...labels].flatMap((label) => [
    store.consume("sessions", concurrency.sessions, (job, leaving) => runSession(job, bench, leaving), label),
    store.consume("evaluations", concurrency.evaluations, (job, leaving) => runEvaluation(job, bench, leaving), label),
  ]);
  return {
    async drain() {
      await Promise.all(consumers.map((consumer) => consumer.drain()));
      await Promise.all([bench.tools.close(), workspaces.close()]);
    },
  };
}
