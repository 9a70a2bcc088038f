import { readTag } from "../../../lib/text/tags.ts";

/** A card as a session wrote it. Nothing in it has been checked. */
export interface ProposedCard {
  title: string;
  kind: string;
  tags: string[];
  /** One line for each experiment, such as `experiment 2: 0.8412` or `experiment 3: none`. */
  evidence: string[];
  body: string;
}

/** Every complete `<card>` in what a session said. config/prompts/parts/card-format.md describes them. */
export function readProposedCards(sessionText: string): ProposedCard[] {
  const cards = sessionText.split("<card>").flatMap((rest, index) => {
    const end = rest.indexOf("</card>");
    return index > 0 && end >= 0 ? [rest.slice(0, end)] : [];
  });
  return cards.map((card) => {
    // The lesson may quote markup, such as an HTML page's own title.
    const start = card.indexOf("<lesson>");
    const end = card.lastIndexOf("</lesson>");
    const hasLesson = start >= 0 && end > start;
    const fields = hasLesson ? card.slice(0, start) + card.slice(end) : card;
    return {
      title: readTag(fields, "title") ?? "",
      kind: readTag(fields, "kind")?.toLowerCase() ?? "",
      tags: listed(readTag(fields, "tags"), /[,\n]/),
      evidence: listed(readTag(fields, "evidence"), /[;\n]/),
      body: hasLesson ? card.slice(start + "<lesson>".length, end).trim() : "",
    };
  });
}

function listed(text: string | null, separator: RegExp): string[] {
  return (text ?? "")
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}
