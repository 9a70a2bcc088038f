import { formatScore } from "../words/format.ts";

/** Null unless the agent's own figure reads differently from what was measured. */
export function claimedOtherwise(score: number | null, claimed: number | null): string | null {
  if (score === null || claimed === null || formatScore(claimed) === formatScore(score)) return null;
  return `the agent claimed ${formatScore(claimed)}`;
}
