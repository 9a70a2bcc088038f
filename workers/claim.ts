import { type Campaign, taskOf } from "../src/campaign/campaign.ts";
import { isLive, type RunId } from "../src/campaign/claims.ts";
import type { Job } from "../src/campaign/owed-jobs.ts";
import type { Workbench } from "./workbench.ts";

/** The right to run one task. */
export interface Claim {
  run: RunId;
  /** As it stood when the claim was made. */
  campaign: Campaign;
  /** Fires when the run must end: the campaign is halting, the claim was taken over, or the worker is leaving. */
  ended: AbortSignal;
  /** Hears the campaign now and after each change, for as long as the claim is held. */
  onChange(listener: (campaign: Campaign) => void): void;
}

/** Does the work if the job is still owed. It is not when it was delivered twice, or stopped meanwhile. */
export async function withClaim(
  job: Job,
  { campaigns, log }: Workbench,
  leaving: AbortSignal,
  work: (claim: Claim) => Promise<void>,
): Promise<void> {
  const sent = await campaigns.send(job.campaign, { type: "Claim", job: job.id });
  if ("refusal" in sent) return;
  const [task] = sent.entries.flatMap(({ event }) => (event.type === "RunClaimed" ? [event.task] : []));
  if (task === undefined) return;

  const { campaign } = sent;
  const run = { task, epoch: taskOf(campaign, task).epoch };
  const [ended, released] = [new AbortController(), new AbortController()];
  const listeners: ((campaign: Campaign) => void)[] = [];
  let latest = campaign;

  async function watch(): Promise<void> {
    for await (const { campaign: now } of campaigns.follow(campaign.id, campaign.version, released.signal)) {
      if (now.version === latest.version) continue;
      latest = now;
      if (now.halting || !isLive(now, run)) ended.abort();
      for (const listener of listeners) listener(now);
    }
  }

  if (leaving.aborted) ended.abort();
  leaving.addEventListener("abort", () => ended.abort(), { signal: released.signal });
  // A run that cannot hear a stop must not go on.
  watch().catch((error: unknown) => {
    log.error({ err: error, campaign: campaign.id }, "Lost sight of the campaign, so its run ends");
    ended.abort();
  });
  const onChange: Claim["onChange"] = (listener) => {
    listeners.push(listener);
    listener(latest);
  };
  await work({ run, campaign, ended: ended.signal, onChange }).finally(() => released.abort());
}
