import type { Campaign } from "../campaign/campaign.ts";
import type { Entry } from "../campaign/events.ts";
import type { Log } from "./ports.ts";

export interface Progress {
  campaign: Campaign;
  /** What the log gained since the last yield. */
  entries: Entry[];
  /** The latest thing that a run said it was doing, if it said anything since the last yield. */
  remark: string | null;
}

/** A signal only says "look again", so signals that come together, or twice, cost one read and lose nothing. */
export async function* follow(
  { log, get }: { log: Log; get(id: string): Promise<Campaign> },
  id: string,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<Progress> {
  let remark: string | null = null;
  let wake = (): void => {};
  const onAbort = (): void => wake();
  const stopListening = log.listen(id, (said) => {
    remark = said ?? remark;
    wake();
  });
  signal.addEventListener("abort", onAbort);

  try {
    for (let seen = after; !signal.aborted; ) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const campaign = await get(id);
      const unseen = campaign.version > seen ? await log.read(id, seen) : [];
      const progress = { campaign, entries: unseen.filter(({ version }) => version <= campaign.version), remark };
      seen = campaign.version;
      remark = null;
      yield progress;
      await woken;
    }
  } finally {
    signal.removeEventListener("abort", onAbort);
    stopListening();
  }
}
