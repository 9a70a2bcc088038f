import { writesCode } from "../../src/campaign/runs.ts";
import { after } from "../timer.ts";
import type { Sitting } from "./sitting.ts";

/** Pushes a live run's files every few minutes, so that a killed worker costs only those. Returns the way to stop. */
export function saveNowAndThen({ bench, claim: { campaign, run }, session, site }: Sitting): () => void {
  let stopped = false;
  let cancel = (): void => {};
  let saved = session.checkpoint ?? session.save?.code ?? session.commit;

  async function save(): Promise<void> {
    const { code } = await site.workspace.snapshot(site.cell, site.secrets);
    if ((await site.workspace.fingerprint(code)) === (await site.workspace.fingerprint(saved))) return;
    await bench.campaigns.send(campaign.id, { type: "Checkpoint", run, code });
    saved = code;
  }

  function wait(): void {
    if (stopped || !writesCode(session.role)) return;
    const warn = (err: unknown): void =>
      bench.log.warn({ err, campaign: campaign.id }, "A live run's files were not saved");
    cancel = after(bench.settings().saveEveryMs, () => save().catch(warn).then(wait));
  }

  wait();
  return () => {
    stopped = true;
    cancel();
  };
}
