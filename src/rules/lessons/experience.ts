import { plural } from "../../../lib/text/clip.ts";
import type { Card } from "./card.ts";

const namedCampaigns = 10;

export function provenanceOf(cards: Card[]): string {
  const campaigns = [...new Set(cards.flatMap(({ evidence }) => evidence.map(({ campaign }) => campaign)))];
  const named = campaigns.sort(new Intl.Collator("en", { numeric: true }).compare).slice(0, namedCampaigns);
  const more = campaigns.length > named.length ? ` and ${campaigns.length - named.length} more` : "";
  const uncited = cards.filter(({ evidence }) => evidence.length === 0).length;
  return [
    plural(cards.length, "card"),
    ...(named.length > 0 ? [`evidence from ${named.join(", ")}${more}`] : []),
    ...(uncited > 0 ? [`${uncited} with no evidence`] : []),
  ].join("; ");
}
