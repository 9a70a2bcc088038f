import type { Begun, Update } from "../hub-client/calls.ts";
import { type HubClient, withHub } from "../hub-client/hub-client.ts";
import { evaluateWith } from "./evaluator.ts";
import type { Following } from "./options.ts";
import { Solution } from "./solution.ts";

/** Sets a campaign going, and stays with it to its next stop. */
export function drive(
  env: NodeJS.ProcessEnv,
  following: Following,
  begin: (hub: HubClient) => Promise<Begun>,
): Promise<Solution> {
  const { onStatus, signal, iterationEvaluator } = following;
  signal?.throwIfAborted();
  return withHub(env, "library", async (hub) => {
    const { status, after } = await begin(hub);
    const campaign = { id: status.campaign, folder: null };
    // It may have stopped by itself meanwhile.
    const pause = (): unknown => hub.call("halt", { campaign, type: "Pause" }).catch(() => {});
    if (signal?.aborted) pause();
    signal?.addEventListener("abort", pause);

    let told = 0;
    const results = new Map<number, ReturnType<typeof evaluateWith>>();
    async function hear({ status: now, callbacks }: Update): Promise<void> {
      if (now.state !== "done" && now.version > told) onStatus?.(now);
      told = now.version;
      for (const owed of callbacks) {
        if (!iterationEvaluator) return;
        const result = results.get(owed.task) ?? evaluateWith(iterationEvaluator, now.folder, owed);
        results.set(owed.task, result);
        // While it is owed it comes with every update, so one that a departing hub missed is sent again.
        await hub.call("callback", { campaign, task: owed.task, result: await result }).catch(() => {});
      }
    }

    const stopped = hub.follow({ campaign: campaign.id, after, until: "stopped" }, hear);
    const { status: last, solution } = await stopped.finally(() => signal?.removeEventListener("abort", pause));
    // The last status waits until now, so that the folder already says the same.
    onStatus?.(last);
    if (!solution) throw new Error(`${campaign.id} stopped with no Solution.`);
    return new Solution(solution);
  });
}
