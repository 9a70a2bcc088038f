import type { Brief } from "../../src/brief/brief.ts";
import type { Campaign } from "../../src/campaign/campaign.ts";
import { statusJson } from "../../src/record/status.ts";
import { oneLine, plural } from "../../src/text/clip.ts";
import { formatCost, formatDuration, formatScore } from "../../src/words/format.ts";
import { action } from "./actions.ts";
import type { Card, Part } from "./card.ts";

/** The one message that stands for a campaign. It is edited in place. */
export function campaignCard(campaign: Campaign): Card {
  const { id, brief, stop } = campaign;
  const status = statusJson(campaign);
  const objective = oneLine(brief.objective, 600);
  const unmeasured = campaign.baseline ? "no score" : "–";
  const canStop = stop ? stop.reason === "waiting_for_user" || status.requests.length > 0 : !campaign.halting;
  const notes = [
    `${campaign.owner.name} · ${campaign.agents.implement.kind} · ${termsOf(brief)}`,
    ...(campaign.seed?.notes ?? []),
    ...(campaign.confined ? [] : ["Runs are not sandboxed on this hub."]),
  ];
  return {
    summary: `${id}: ${objective}`,
    parts: [
      { kind: "text", spans: [{ bold: id }, ` ${objective}`] },
      {
        kind: "figures",
        figures: [
          { label: "State", value: oneLine(status.phase, 120) },
          { label: "Baseline", value: status.baseline === null ? unmeasured : formatScore(status.baseline) },
          { label: "Best score", value: status.best_score === null ? "–" : formatScore(status.best_score) },
          { label: "Experiments", value: `${status.experiments} of ${status.iterations}` },
          { label: "Spend", value: formatCost(status.cost_usd) },
        ],
      },
      ...notes.map((note): Part => ({ kind: "note", spans: [oneLine(note, 500)] })),
    ],
    buttons: canStop ? [{ label: "Stop", action: action("stop", id), style: "danger" }] : [],
  };
}

/** Shows how the flags were understood. */
function termsOf({ direction, target, budget }: Brief): string {
  const limits = [
    plural(budget.iterations, "experiment"),
    budget.timeMs !== null && formatDuration(budget.timeMs),
    budget.costUsd !== null && formatCost(budget.costUsd),
  ];
  const aim = target === null ? direction : `${direction} to ${formatScore(target)}`;
  return `${aim} · at most ${limits.filter(Boolean).join(", ")}`;
}
