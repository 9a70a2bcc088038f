import type { Campaign } from "../model/campaign.ts";
import type { EvaluatorEvent } from "../model/events.ts";
import { withDraft } from "../model/proposal.ts";
import { baselineMeasured, restartBaseline } from "./evolve-measurements.ts";

export function evolveEvaluator(campaign: Campaign, event: EvaluatorEvent): void {
  if (event.type === "EvaluatorProposed") {
    campaign.proposals.push({
      ...event.proposed,
      over: campaign.evaluator.version,
      baseline: null,
      gates: null,
      item: null,
      state: "pending",
    });
    return;
  }
  const proposal = campaign.proposals.at(-1);
  if (!proposal) throw new Error(`${campaign.id} has no proposal to settle.`);
  proposal.state = event.type === "EvaluatorAccepted" ? "accepted" : "refused";
  if (event.type === "EvaluatorRefused") return;

  const { commit, commitWithBrief, baseline, gates, over } = proposal;
  campaign.evaluator = {
    version: over + 1,
    commit: (event.keep && commitWithBrief) || commit,
    measures: over === 0 ? proposal.case : campaign.evaluator.measures,
  };
  if (over === 0) campaign.undrafted = campaign.brief;
  campaign.brief = withDraft(campaign.brief, proposal);
  restartBaseline(campaign, baseline);
  if (gates) baselineMeasured(campaign, "gates", gates);
}
