import { rm } from "node:fs/promises";
import { join } from "node:path";
import { evaluationOf } from "../../src/campaign/campaign.ts";
import type { CloseEvaluation } from "../../src/campaign/closing.ts";
import type { Job } from "../../src/campaign/owed-jobs.ts";
import { FaultError, faultOf } from "../../src/campaign/runs.ts";
import { type Evaluation, type Measurement, noScore } from "../../src/campaign/tasks.ts";
import { NOTES } from "../../src/code/conventions.ts";
import { branchOf } from "../../src/search/experiment.ts";
import { type Claim, withClaim } from "../claim.ts";
import { maskedFault } from "../masked-fault.ts";
import { openSite, type Site, setUp } from "../site.ts";
import type { Workbench } from "../workbench.ts";
import { evaluatorOverlay } from "./evaluator-files.ts";
import { checkCommit, guardFiles } from "./integrity.ts";
import { measure, passGates, price } from "./measure.ts";
import { layOutVerifier, verify } from "./verify.ts";

const firstProgressMs = 5000;

/** Measures one commit in a clean checkout. It waits for its place before it claims, so the wait costs no budget. */
export async function runEvaluation(job: Job, bench: Workbench, leaving: AbortSignal): Promise<void> {
  const { brief } = await bench.campaigns.get(job.campaign);
  const seat = await (brief.evaluation.exclusive ? bench.floor.takeAll() : bench.floor.share());
  await withClaim(job, bench, leaving, (claim) => runClaimed(bench, claim)).finally(seat.leave);
}

async function runClaimed(bench: Workbench, claim: Claim): Promise<void> {
  const { campaign, run } = claim;
  const evaluation = evaluationOf(campaign, run.task);
  const { commit, experiment, purpose } = evaluation;
  const branch = experiment === null ? "main" : branchOf(experiment);
  const hidden = purpose === "holdout";
  const draft = purpose === "draft" ? campaign.proposals.at(-1) : undefined;
  const overlay = draft ? { commit: draft.commit, paths: campaign.brief.protect } : evaluatorOverlay(campaign);

  let site: Site | undefined;
  let ending: CloseEvaluation["ending"];
  try {
    if (!campaign.brief.evaluation.network && bench.sandbox.reason !== null) throw cannotCutOff(bench.sandbox.reason);
    site = await openSite(bench, campaign, {
      run: `e${run.task}-${run.epoch}`,
      commit,
      branch,
      transcript: null,
      datasets: false,
      hidden,
      overlay,
    });
    const measurement = await evaluate(site, claim, evaluation).finally(reportProgress(bench, claim, site));
    ending = claim.ended.aborted
      ? { kind: "interrupted" }
      : { kind: "measured", measurement: hidden ? scoreOnly(measurement) : measurement };
  } catch (error) {
    ending = { kind: "fault", fault: maskedFault(faultOf(error), site?.secrets ?? []) };
  }
  await bench.campaigns.send(campaign.id, { type: "CloseEvaluation", run, ending });
  await site?.workspace.remove();
}

async function evaluate(site: Site, claim: Claim, { commit, purpose, experiment }: Evaluation): Promise<Measurement> {
  const { campaign } = claim;
  const { brief } = campaign;
  const { harness } = campaign.pinned;
  const verifier = purpose === "verify" && harness ? await layOutVerifier(site, campaign, harness) : null;
  // A closed experiment passed this check, against the evaluator of its own day.
  const isChecked = campaign.experiments[experiment ?? -1]?.closed;
  const obstacle =
    (isChecked ? null : await checkCommit(site.workspace, campaign, commit)) ?? (await prepare(site, claim, commit));
  if (obstacle) return obstacle;

  // Only now, since `setup` is the candidate's code and always has the network.
  await site.workspace.layHidden();
  const bed = { site, terms: brief.evaluation, signal: claim.ended };
  if (verifier) return verify(bed, verifier);
  if (purpose === "draft") return measure(bed, campaign.proposals.at(-1)?.evaluate ?? "");
  if (purpose === "gates") return passGates(bed, brief.gates);
  if (purpose === "price" && brief.cost) return price(bed, brief.cost.estimator);
  return measure(bed, purpose === "holdout" && brief.holdout ? brief.holdout.evaluate : brief.evaluate);
}

/** Keeps the card's elapsed time and last line current, ever less often, since each report is in the log for good. */
function reportProgress({ campaigns }: Workbench, { campaign, run }: Claim, site: Site): () => void {
  const startedAt = Date.now();
  const report = (): void => {
    campaigns.send(campaign.id, { type: "Progress", run, line: site.lastRemark() }).catch(() => {});
    timer = setTimeout(report, Math.max(firstProgressMs * 3, (Date.now() - startedAt) / 8));
  };
  let timer = campaign.home ? setTimeout(report, firstProgressMs) : undefined;
  return () => clearTimeout(timer);
}

/** Null when the checkout is ready. */
async function prepare(site: Site, { campaign, ended }: Claim, commit: string): Promise<Measurement | null> {
  const { clone } = site.workspace;
  const { setup, protect } = campaign.brief;
  await Promise.all(NOTES.map((name) => rm(join(clone, name), { force: true, recursive: true })));
  const check = setup !== null && commit !== campaign.seed?.commit ? await guardFiles(clone, protect) : null;
  const output = await setUp(site, campaign, ended);
  return output === null ? ((await check?.()) ?? null) : { ...noScore("The brief's `setup` failed."), output };
}

/** Whatever else a hold-out run printed could carry the hold-out to a later prompt. */
function scoreOnly({ score, durationMs }: Measurement): Measurement {
  return {
    score,
    problem: score === null ? "The hold-out gave no score." : null,
    output: "",
    durationMs,
    rejected: false,
  };
}

function cannotCutOff(reason: string): FaultError {
  const cause = `The brief cuts evaluations off from the network, which needs the sandbox: ${reason}.`;
  return new FaultError({
    kind: "sandbox",
    cause,
    fix: "Give the worker bubblewrap, or set `evaluation.network: true`.",
  });
}
