import { setTimeout as delay } from "node:timers/promises";
import { takeTurns } from "../../lib/async/in-turn.ts";

/**
 * A chat service gives up on a reply that is not acknowledged in three seconds, and a reply's cards and record cost ten
 * times what storing it does. So in a rush of replies, that work waits.
 */
export interface Priority {
  urgently<T>(work: () => Promise<T>): Promise<T>;
  /** Resolves once no urgent work is running. Until then, callers are still let through one by one, slowly. */
  giveWay(): Promise<void>;
}

const lullMs = 20;
const maxWaitMs = 250;

export function priority(): Priority {
  const inTurn = takeTurns();
  let busy = 0;
  let busyAt = -Infinity;
  const isRush = (): boolean => busy > 0 || performance.now() - busyAt < lullMs;

  return {
    async urgently(work) {
      busy += 1;
      try {
        return await work();
      } finally {
        busy -= 1;
        busyAt = performance.now();
      }
    },
    giveWay: () =>
      inTurn("all", async () => {
        for (let waited = 0; isRush() && waited < maxWaitMs; waited += lullMs) await delay(lullMs);
      }),
  };
}
