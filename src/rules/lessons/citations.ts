import { quote } from "../../../lib/errors/input-error.ts";
import { formatScore } from "../../../lib/text/format.ts";
import type { Citation } from "./card.ts";

const citation = /^(?:[-*] )?experiment #?(\d{1,6}) ?: ?(none|-?\d{1,30}(?:\.\d{1,30})?(?:e[+-]?\d{1,3})?)\.?$/i;

/** With fewer digits, a guess would too often pass for a measurement. */
const minDigits = 3;

/** What a campaign measured, which a card's evidence must agree with. */
export interface Scores {
  campaign: string;
  experiments: { number: number; score: number | null }[];
}

/** Checks a proposed card's evidence against the record. What comes back carries the record's own figures. */
export function checkCitations(lines: string[], { campaign, experiments }: Scores): Citation[] | { why: string } {
  if (lines.length === 0) return { why: "it cites no experiment" };
  const cited = new Map<number, Citation>();
  for (const line of lines) {
    const [, number, figure = ""] = citation.exec(line) ?? [];
    if (!number) return { why: `its evidence ${quote(line)} does not read \`experiment N: SCORE\`` };
    const found = experiments.find((each) => each.number === Number(number));
    if (!found) return { why: `${campaign} has no experiment ${number}` };

    const { score } = found;
    if (score === null ? figure.toLowerCase() !== "none" : !roundsTo(score, Number(figure))) {
      const measured = score === null ? "no score" : formatScore(score);
      return { why: `it cites ${figure} for experiment ${number}, where the record has ${measured}` };
    }
    cited.set(found.number, { campaign, experiment: found.number, score });
  }
  return [...cited.values()];
}

export function sameCitation(a: Citation, b: Citation): boolean {
  return a.campaign === b.campaign && a.experiment === b.experiment && a.score === b.score;
}

function roundsTo(measured: number, cited: number): boolean {
  const digits = Math.max(cited.toExponential().replace(/e.*|\D/g, "").length, minDigits);
  return Number(measured.toPrecision(digits)) === cited;
}
