import { z } from "zod";
import { mask } from "../../lib/secrets/mask.ts";
import { matcherFor } from "../../src/brief/paths.ts";
import { accepted } from "../../src/service/refused.ts";
import { evaluatorDiff } from "../evaluation/evaluator-files.ts";
import { render } from "../prompts/render.ts";
import type { SessionContext } from "../run/session-context.ts";
import type { Tool } from "../tool-server/tool-server.ts";

const Input = z.object({
  evidence: z.string().trim().min(1).max(4000).describe("What shows that the evaluator is wrong."),
});

export function changeEvaluator({
  worker,
  claim: { campaign, run },
  environment,
}: SessionContext): Tool<z.infer<typeof Input>> {
  return {
    name: "propose_evaluator_change",
    description: render("tools/change-evaluator"),
    input: Input,
    async call({ evidence }) {
      const { code: commit } = await environment.workspace.snapshot(environment.runner, environment.secrets);
      const diff = await evaluatorDiff(environment, campaign, commit);
      if (!diff) throw new Error("The protected files are as they were. Make the change first, then call again.");
      // The owner reviews only the protected files, so other tampering must not be approved with them.
      const base = campaign.evaluator.commit ?? campaign.seed?.commit ?? commit;
      const { protect } = campaign.brief;
      const found = await environment.workspace.tampering({
        seed: campaign.seed?.commit ?? base,
        evaluator: base,
        commit,
        protect,
      });
      const isProtected = matcherFor(protect);
      const outside = found.find(({ path }) => !isProtected(path));
      if (outside) throw new Error(`Nothing was asked: ${outside.path} ${outside.what}. Remove it, then call again.`);
      const change = { commit, diff, case: mask(evidence, environment.secrets) };
      accepted(await worker.campaigns.send(campaign.id, { type: "ProposeChange", run, change }));
      return render("tools/asked", { grace: campaign.inbox.stopGraceSeconds });
    },
  };
}
