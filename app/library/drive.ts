import type { JobActed } from "../../src/views/api-shapes.ts";
import type { Update } from "../../src/views/updates.ts";
import { type HubClient, withHub } from "../hub-client/hub-client.ts";
import { evaluateWith } from "./evaluator.ts";
import type { Following } from "./options.ts";
import { Solution } from "./solution.ts";

/** Sets a campaign going, and stays with it to its next stop. */
export function drive(
  env: NodeJS.ProcessEnv,
  following: Following,
  begin: (hub: HubClient) => Promise<JobActed>,
): Promise<Solution> {
  const { onStatus, signal, iterationEvaluator } = following;
  signal?.throwIfAborted();
  return withHub(env, "library", async (hub) => {
    const { id, status } = await begin(hub);
    // It may have stopped by itself meanwhile.
    const pause = (): unknown => hub.call("pause_campaign", { id }).catch(() => {});
    if (signal?.aborted) pause();
    signal?.addEventListener("abort", pause);

    let told = 0;
    const results = new Map<number, ReturnType<typeof evaluateWith>>();
    async function onUpdate({ status: now, callbacks }: Update): Promise<void> {
      if (now.state !== "done" && now.version > told) onStatus?.(now);
      told = now.version;
      for (const pending of callbacks) {
        if (!iterationEvaluator) return;
        const result = results.get(pending.task) ?? evaluateWith(iterationEvaluator, now.folder, pending);
        results.set(pending.task, result);
        // Until it is handed in, it comes with every update, so one that a departing hub missed is sent again.
        await hub.call("return_callback", { id, task: pending.task, result: await result }).catch(() => {});
      }
    }

    const stopped = hub.follow({ id, after: status.version, until: "stopped" }, onUpdate);
    const { status: last, solution } = await stopped.finally(() => signal?.removeEventListener("abort", pause));
    // The last status waits until now, so that the folder already says the same.
    onStatus?.(last);
    if (!solution) throw new Error(`${id} stopped with no Solution.`);
    return new Solution(solution);
  });
}
