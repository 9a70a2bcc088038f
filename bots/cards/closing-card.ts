import type { Campaign } from "../../src/campaign/campaign.ts";
import { solutionRows } from "../../src/record/explain.ts";
import { solutionJson } from "../../src/record/solution-json.ts";
import { describeStop, resumeFlags } from "../../src/record/stop-words.ts";
import type { Card, Part } from "./card.ts";
import { mentions } from "./plain.ts";

/** These are in the heading, or on the campaign's card. */
const saidElsewhere = ["Solution for", "Goal achieved", "Stopped"];

/** Says how a campaign stopped. Only a failure needs the owner to act, so only a failure mentions them. */
export function closingCard(campaign: Campaign, owner: string[]): Card {
  const solution = solutionJson(campaign);
  const { error, requests } = solution;
  const by = campaign.stop?.by ? ` by ${campaign.stop.by.name}` : "";
  const heading = `${campaign.id}: ${describeStop(solution)}${by}`;
  const flags = resumeFlags(solution);
  const kept = requests.some((item) => item.not_resumed) ? "The reply is kept. " : "";

  const parts: Part[] = [{ kind: "text", spans: [...mentions(error ? owner : []), { bold: heading }] }];
  if (error) parts.push({ kind: "row", label: "Cause", value: error.cause, code: true });
  if (error?.fix) parts.push({ kind: "row", label: "Fix", value: error.fix });
  for (const [label, value] of solutionRows(solution)) {
    if (!saidElsewhere.includes(label)) parts.push({ kind: "row", label, value });
  }
  if (flags !== null) {
    parts.push({
      kind: "note",
      spans: [`${kept}To go on: `, { code: `/kapso build --resume ${campaign.id}${flags}` }],
    });
  }
  return { summary: heading, parts };
}
