import { sessionOf } from "../../src/campaign/campaign.ts";
import type { CloseSession } from "../../src/campaign/closing.ts";
import type { Job } from "../../src/campaign/owed-jobs.ts";
import { faultOf, writesCode } from "../../src/campaign/runs.ts";
import { nothingSpent, priced } from "../../src/campaign/spend.ts";
import type { Session } from "../../src/campaign/tasks.ts";
import { serversAt } from "../../src/harness/harness.ts";
import { sessionName } from "../../src/record/item-json.ts";
import { sessionAllowance } from "../../src/search/budget.ts";
import { branchOf } from "../../src/search/experiment.ts";
import { mask } from "../../src/secrets/mask.ts";
import { agents } from "../agents/agents.ts";
import { type Claim, withClaim } from "../claim.ts";
import { evaluatorOverlay } from "../evaluation/evaluator-files.ts";
import type { Seat } from "../floor.ts";
import { maskedFault } from "../masked-fault.ts";
import { promptFor } from "../prompts/prompt-for.ts";
import { openSite, type Site, setUp } from "../site.ts";
import { toolsFor } from "../tools/tools-for.ts";
import type { Workbench } from "../workbench.ts";
import { type Attended, attend } from "./attend.ts";
import { saveNowAndThen } from "./checkpoints.ts";
import { endingOf } from "./ending.ts";
import { gateFor } from "./gate.ts";
import { layOutKit } from "./kit.ts";
import { proposalOf } from "./proposal.ts";
import type { Sitting } from "./sitting.ts";

type Result = Omit<CloseSession, "type" | "run">;

const agentStartMs = 3000;

const nothing: Omit<Result, "ending"> = {
  save: null,
  leftOut: [],
  leaked: [],
  steered: [],
  spend: nothingSpent,
  text: "",
};

/** One run of a session: check out, converse, commit and save, record the cost, delete the clone. */
export async function runSession(job: Job, bench: Workbench, leaving: AbortSignal): Promise<void> {
  const seat = await bench.floor.share();
  await runSeated(job, bench, leaving, seat).finally(seat.leave);
}

function runSeated(job: Job, bench: Workbench, leaving: AbortSignal, seat: Seat): Promise<void> {
  return withClaim(job, bench, leaving, async (claim) => {
    const { campaign, run } = claim;
    const session = sessionOf(campaign, run.task);

    let site: Site | undefined;
    let result: Result;
    try {
      site = await checkOut(bench, claim, session);
      const kit = await layOutKit(site, campaign);
      const outcome = await converse({ bench, claim, session, site, seat, kit }).finally(stockSoon(site));
      result = outcome ? await save(bench, claim, site, outcome) : { ...nothing, ending: { kind: "interrupted" } };
    } catch (error) {
      const fault = maskedFault(faultOf(error), site?.secrets ?? []);
      result = { ...nothing, ending: { kind: "fault", fault, mayHaveActed: false } };
    }
    await bench.campaigns.send(campaign.id, { type: "CloseSession", run, ...result });
    await site?.workspace.remove();
  });
}

function checkOut(bench: Workbench, { campaign, run }: Claim, session: Session): Promise<Site> {
  return openSite(bench, campaign, {
    run: `s${run.task}-${run.epoch}`,
    commit: session.checkpoint ?? session.save?.code ?? session.commit,
    overlay: evaluatorOverlay(campaign),
    branch: session.experiment === null ? `kapso_${session.role}` : branchOf(session.experiment),
    transcript: session.save?.memo ? session.save.transcript : null,
    datasets: session.role !== "judge",
  });
}

/**
 * Spare checkouts are made beside an agent, once it is past its start, and not beside an evaluation, whose timings
 * they would disturb. Returns the way to make them at once.
 */
function stockSoon({ workspace }: Site): () => void {
  const timer = setTimeout(workspace.stockSpares, agentStartMs);
  return () => {
    clearTimeout(timer);
    workspace.stockSpares();
  };
}

/** Null when the run was ended before the agent started. */
async function converse(sitting: Sitting): Promise<Attended | null> {
  const { bench, claim, session, site, kit } = sitting;
  const { campaign } = claim;
  const { clone, home, sessionDir } = site.workspace;
  const agent = agents[session.agent.kind];
  site.secrets.push(...(await agent.secrets(session.agent, bench.hostEnv)));
  const setupFailure = writesCode(session.role) ? await setUp(site, campaign.brief, claim.ended) : null;
  if (claim.ended.aborted) return null;

  const given = toolsFor(sitting);
  const tools = bench.tools.grant(given);
  site.secrets.push(tools.token);
  try {
    const running = agent.start({
      settings: session.agent,
      role: session.role,
      sessionId: sessionName(campaign, session),
      experiment: session.experiment,
      prompt: promptFor(campaign, session, {
        setupFailure,
        harness: kit.harness,
        tools: given.map(({ name }) => name),
        now: Date.now(),
      }),
      memo: session.save?.memo ?? null,
      cell: site.cell,
      clone,
      home,
      sessionDir,
      tools,
      hostEnv: bench.hostEnv,
      fileEnv: site.fileEnv,
      budgetUsd: sessionAllowance(campaign, session),
      onActivity: site.remark,
      gate: gateFor(sitting),
      mcpServers: kit.harness ? serversAt(kit.harness, kit.harness.folder) : undefined,
    });
    return await attend(running, claim, bench.campaigns).finally(saveNowAndThen(sitting));
  } finally {
    tools.revoke();
  }
}

async function save(bench: Workbench, { campaign, run }: Claim, site: Site, outcome: Attended): Promise<Result> {
  const session = sessionOf(campaign, run.task);
  const { secrets } = site;
  // The program may have refreshed its login while it ran.
  secrets.push(...(await agents[session.agent.kind].secrets(session.agent, bench.hostEnv)));
  const { steered, memo } = outcome;
  const result = {
    ...nothing,
    spend: priced(outcome.spend, session.agent),
    steered,
    text: mask(outcome.text, secrets),
  };
  const ending = endingOf(outcome, session, secrets);
  // A run that never acted is not kept, so its follow-up stays undelivered and goes to the next.
  if (!outcome.acted) return { ...result, ending };

  try {
    const subject = session.experiment === null ? `The ${session.role} session` : `Experiment ${session.experiment}`;
    const message = `${subject}, run ${session.runs} of ${sessionName(campaign, session)}`;
    const saved = await site.workspace.save(site.cell, { code: writesCode(session.role), message, secrets });
    const { code, transcript, leftOut, leaked } = saved;
    const fingerprint = await site.workspace.fingerprint(code);
    const proposed = session.role === "draft" ? await proposalOf(site, campaign, code, result.text) : undefined;
    return { ...result, ending, leftOut, leaked, proposed, save: { code, fingerprint, transcript, memo } };
  } catch (error) {
    return { ...result, ending: { kind: "fault", fault: maskedFault(faultOf(error), secrets), mayHaveActed: true } };
  }
}
