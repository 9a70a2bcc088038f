import { evaluationOf } from "../../src/campaign/campaign.ts";
import type { CloseEvaluation } from "../../src/campaign/closing.ts";
import type { Job } from "../../src/campaign/owed-jobs.ts";
import { faultOf } from "../../src/campaign/runs.ts";
import type { Measurement } from "../../src/campaign/tasks.ts";
import { branchOf } from "../../src/search/experiment.ts";
import { type Claim, withClaim } from "../claim.ts";
import { maskedFault } from "../masked-fault.ts";
import { openSite, type Site, setUp } from "../site.ts";
import type { Workbench } from "../workbench.ts";
import { measure } from "./measure.ts";

const timeoutMs = 3600_000;

/** Measures one commit in a clean checkout. */
export function runEvaluation(job: Job, bench: Workbench, leaving: AbortSignal): Promise<void> {
  return withClaim(job, bench, leaving, async (claim) => {
    const { campaign, run } = claim;
    const { commit, experiment } = evaluationOf(campaign, run.task);
    const branch = experiment === null ? "main" : branchOf(experiment);
    const wanted = { run: `e${run.task}-${run.epoch}`, commit, branch, transcript: null, datasets: false };

    let site: Site | undefined;
    let ending: CloseEvaluation["ending"];
    try {
      site = await openSite(bench, campaign, wanted);
      const measurement = await evaluate(site, claim);
      ending = claim.ended.aborted ? { kind: "interrupted" } : { kind: "measured", measurement };
    } catch (error) {
      ending = { kind: "fault", fault: maskedFault(faultOf(error), site?.secrets ?? []) };
    }
    await bench.campaigns.send(campaign.id, { type: "CloseEvaluation", run, ending });
    await site?.workspace.remove();
  });
}

async function evaluate(site: Site, { campaign, ended }: Claim): Promise<Measurement> {
  const output = await setUp(site, campaign, ended);
  if (output !== null) return { score: null, problem: "The brief's `setup` failed.", output, durationMs: 0 };
  return measure(site, campaign.brief.evaluate, timeoutMs, ended);
}
