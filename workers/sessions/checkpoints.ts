import { after } from "../../lib/async/timer.ts";
import { writesCode } from "../../src/model/runs.ts";
import type { SessionContext } from "../run/session-context.ts";

/** Pushes a live run's files every few minutes, so that a killed worker costs only those. Returns the way to stop. */
export function saveNowAndThen({ worker, claim: { campaign, run }, session, environment }: SessionContext): () => void {
  let stopped = false;
  let cancel = (): void => {};
  let saved = session.checkpoint ?? session.save?.code ?? session.commit;

  async function save(): Promise<void> {
    const { code } = await environment.workspace.snapshot(environment.runner, environment.secrets);
    if ((await environment.workspace.fingerprint(code)) === (await environment.workspace.fingerprint(saved))) return;
    await worker.campaigns.send(campaign.id, { type: "Checkpoint", run, code });
    saved = code;
  }

  function wait(): void {
    if (stopped || !writesCode(session.role)) return;
    const warn = (err: unknown): void =>
      worker.log.warn({ err, campaign: campaign.id }, "A live run's files were not saved");
    cancel = after(worker.settings().saveEveryMs, () => save().catch(warn).then(wait));
  }

  wait();
  return () => {
    stopped = true;
    cancel();
  };
}
