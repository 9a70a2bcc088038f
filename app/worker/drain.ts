import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import type { Consumer } from "../../queue/consume.ts";
import type { Store } from "../../queue/open-store.ts";

/** How long the runs get to save. With Redis away nothing can be recorded, so they get only a moment. */
const drainMs = { connected: 28_000, away: 4000 };

/** Lets the live runs save, and then disconnects from Redis. */
export async function drainAndClose(consumers: Consumer[], store: Store, log: Logger): Promise<void> {
  const tooLate = delay(store.isConnected() ? drainMs.connected : drainMs.away, null, { ref: false });
  const drained = await Promise.race([Promise.all(consumers.map((consumer) => consumer.drain())), tooLate]);
  if (!drained) log.warn("Some runs could not save in time. They go on from their last save");
  await store.close();
}
