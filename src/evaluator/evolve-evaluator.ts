import type { Campaign } from "../campaign/campaign.ts";
import type { EvaluatorEvent } from "../campaign/events.ts";

export function evolveEvaluator(campaign: Campaign, event: EvaluatorEvent): void {
  if (event.type === "EvaluatorProposed") {
    campaign.proposals.push({
      ...event.proposed,
      over: campaign.evaluator.version,
      baseline: null,
      item: null,
      state: "pending",
    });
    return;
  }
  const proposal = campaign.proposals.at(-1);
  if (!proposal) throw new Error(`${campaign.id} has no proposal to settle.`);
  proposal.state = event.type === "EvaluatorAccepted" ? "accepted" : "refused";
  if (event.type === "EvaluatorRefused") return;

  const { commit, evaluate, direction, baseline, over } = proposal;
  campaign.evaluator = {
    version: over + 1,
    commit,
    measures: over === 0 ? proposal.case : campaign.evaluator.measures,
  };
  Object.assign(campaign.brief, { evaluate, direction });
  Object.assign(campaign, { baseline, baselineRuns: baseline ? [baseline.score] : [], best: null, sinceGain: 0 });
}
