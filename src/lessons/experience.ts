import { z } from "zod";
import { plural } from "../text/clip.ts";
import type { Card } from "./card.ts";

/** One source of cards, as a campaign was served it. */
export const PinnedExperience = z.object({
  /** As written, less any credentials. */
  reference: z.string(),
  /** The real path or the URL where it was found. */
  resolved: z.string(),
  /** The source's own commit. Null for a folder outside git. */
  head: z.string().nullable(),
  kind: z.enum(["git", "folder"]),
  /** `project` is the project's own bank, and `shared` an entry of its `experience`. */
  scope: z.enum(["project", "shared"]),
  /** How many cards it holds and which campaigns they come from, in words. */
  provenance: z.string(),
  /** The copy of the cards in the campaign's repository. */
  commit: z.string(),
});
export type PinnedExperience = z.infer<typeof PinnedExperience>;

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
