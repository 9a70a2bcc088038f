import { z } from "zod";
import type { Measurement } from "../../src/metrics/measurement.ts";
import { evaluationOf, experimentOf } from "../../src/model/campaign.ts";
import { trialOf } from "../../src/rules/search/trials.ts";
import { accepted } from "../../src/service/refused.ts";
import { resultOf } from "../prompts/history.ts";
import { render } from "../prompts/render.ts";
import type { SessionContext } from "../run/session-context.ts";
import type { Tool } from "../tool-server/tool-server.ts";

export function runEvaluation({ worker, claim, session, environment, lock }: SessionContext): Tool {
  const { workspace } = environment;
  return {
    name: "run_evaluation",
    description: render("tools/run-evaluation"),
    input: z.object({}),
    async call() {
      const { code: commit, leaked } = await workspace.snapshot(environment.runner, environment.secrets);
      if (leaked.length > 0) {
        throw new Error(`Not measured: ${leaked.join(", ")} holds a secret. Take it out, or the work is rejected.`);
      }
      const fingerprint = await workspace.fingerprint(commit);
      const command = { type: "OrderTrial", run: claim.run, commit, fingerprint } as const;
      const { campaign } = accepted(await worker.campaigns.send(claim.campaign.id, command));

      const trial = trialOf(campaign, experimentOf(campaign, session.experiment ?? -1), fingerprint);
      const measured = (): Promise<Measurement | null> =>
        claim.until((now) => (trial && now.version >= campaign.version ? evaluationOf(now, trial.id).result : null));
      const result = await lock.releaseDuring(measured);
      if (!result) throw new Error("The session is ending, so the measurement was not waited for.");
      return `Result: ${resultOf(campaign, result)}\n\nThe end of its output:\n${result.output}`;
    },
  };
}
