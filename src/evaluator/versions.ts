// An evaluator changes only when a person accepts it, and scores from two versions are never compared.
import { type Campaign, experimentOf, itemOf } from "../campaign/campaign.ts";
import { isLive, type RunId, refuseStale } from "../campaign/claims.ts";
import { type Decision, record, refuse } from "../campaign/decision.ts";
import type { Event } from "../campaign/events.ts";
import { repliesTo } from "../inbox/waiting.ts";
import { orderBaseline, orderEvaluation } from "../search/evaluations.ts";
import { ranked } from "../search/ranking.ts";
import { formatScore } from "../words/format.ts";
import type { Proposal, Proposed } from "./proposal.ts";

export type ProposeChange = { type: "ProposeChange"; run: RunId; change: Pick<Proposed, "commit" | "case" | "diff"> };

const mostChanges = 3;
const mostFailedDrafts = 3;
const remeasured = 3;
const accepting = /^(accept(ed)?|yes|ok(ay)?|lgtm|looks good|approved?|go( ahead)?)[.!]*$/i;

/** The next step toward a first evaluator, while there is none. */
export function draftStep(campaign: Campaign, seedCommit: string): Event[] {
  const { proposals, agents } = campaign;
  const last = proposals.at(-1);
  const redraft: Event = {
    type: "SessionOpened",
    role: "draft",
    agent: agents.implement,
    experiment: null,
    commit: last?.commit ?? seedCommit,
  };
  if (last?.state !== "pending") return [redraft];
  if (last.evaluate && !last.baseline) return [orderBaseline("draft", seedCommit)];

  const sinceAsked = proposals.length - 1 - proposals.findLastIndex(({ item }) => item !== null);
  if (!gaveScore(last) && sinceAsked < mostFailedDrafts) return [{ type: "EvaluatorRefused" }];
  return [question(draftQuestion(last), gaveScore(last) ? ["Accept"] : [], null)];
}

export function proposeChange(campaign: Campaign, { run, change }: ProposeChange): Decision {
  if (!isLive(campaign, run)) return refuseStale(run);
  if (campaign.proposals.at(-1)?.state === "pending") {
    return refuse("too_many", "A change is already waiting for its answer. End your turn.");
  }
  if (campaign.proposals.filter(({ over }) => over > 0).length >= mostChanges) {
    return refuse("too_many", `A campaign can ask for ${mostChanges} changes. Undo yours, and say it in your report.`);
  }
  const { evaluate, direction } = campaign.brief;
  const words = `Change the evaluator? The baseline and the best candidates would be measured again.\n\nEvidence: ${change.case}\n\n${change.diff}`;
  return record(
    { type: "EvaluatorProposed", proposed: { ...change, evaluate, direction } },
    question(words, ["Accept", "Keep it as it is"], run.task),
  );
}

/** What follows once the question about the pending proposal is settled. Only a person's yes changes an evaluator. */
export function verdictOnProposal(campaign: Campaign): Event[] {
  const last = campaign.proposals.at(-1);
  if (last?.state !== "pending" || last.item === null) return [];
  const item = itemOf(campaign, last.item);
  if (item.state === "open") return [];

  const replies = repliesTo(campaign, item.number);
  const saidYes = item.state === "answered" && replies.every(({ text }) => !text || accepting.test(text.trim()));
  const isDraft = last.over === 0;
  // Declining a draft leaves it to the agent's judgement, which is the draft.
  const accepted = isDraft ? (saidYes || item.state === "declined") && gaveScore(last) : saidYes;
  if (!accepted) return [{ type: "EvaluatorRefused" }];
  return [{ type: "EvaluatorAccepted" }, ...(isDraft ? [] : measureAgain(campaign))];
}

function gaveScore({ baseline }: Proposal): boolean {
  return baseline?.score != null;
}

function measureAgain(campaign: Campaign): Event[] {
  const seedCommit = campaign.seed?.commit ?? "";
  const best = ranked(campaign).slice(0, remeasured);
  return [
    ...campaign.baselineRuns.map(() => orderBaseline("baseline", seedCommit)),
    ...best.map(({ number }) => orderEvaluation(experimentOf(campaign, number), "remeasure")),
  ];
}

function draftQuestion({ evaluate, direction, case: measures, diff, baseline }: Proposal): string {
  if (baseline?.score == null) {
    const problem = baseline?.problem ?? "The agent named no command that runs a script under kapso_evaluation/.";
    return `No draft of an evaluator has given a score. How should the goal be measured?\n\n${problem}\n${baseline?.output ?? ""}`;
  }
  const facts = [
    `Measures: ${measures}`,
    `Command: ${evaluate}`,
    `Baseline: ${formatScore(baseline.score)}, to ${direction}`,
  ];
  return `Is this the right way to measure the goal? Accept it, or say what to correct.\n\n${facts.join("\n")}\n\n${diff}`;
}

function question(words: string, options: string[], session: number | null): Event {
  const content = { kind: "question", question: words, options, aboutEvaluator: true } as const;
  return { type: "ItemOpened", content, session, waits: session !== null, mentionsOwner: true };
}
