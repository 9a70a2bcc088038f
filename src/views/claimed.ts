import type { WriteFigure } from "../metrics/format.ts";

/** Null unless the agent's own figure reads differently from what was measured. */
export function claimedOtherwise(score: number | null, claimed: number | null, write: WriteFigure): string | null {
  if (score === null || claimed === null || write(claimed) === write(score)) return null;
  return `the agent claimed ${write(claimed)}`;
}
