import { createHash } from "node:crypto";
import type { Campaign } from "../../model/campaign.ts";
import { baselineScore, type Candidate, lastGain, ranked, signed } from "./ranking.ts";

/** What the next experiment builds on. Null is the baseline. */
export function chooseParent(campaign: Campaign): Candidate | null {
  switch (campaign.brief.search.parent) {
    case "best":
      return lastGain(campaign);
    case "baseline":
      return null;
    case "weighted":
      return draw(campaign);
  }
}

/** Each weighs 1 / rank × 1 / (1 + children), so the good and the unexplored come up most. */
function draw(campaign: Campaign): Candidate | null {
  const { brief, experiments } = campaign;
  const baseline = baselineScore(campaign);
  const pool: (Candidate | null)[] = ranked(campaign);
  const ahead = pool.filter((each) => each && (baseline === null || each.merit > signed(brief, baseline)));
  pool.splice(ahead.length, 0, null);

  const children = new Map<number | null, number>();
  for (const { parent } of experiments) children.set(parent, (children.get(parent) ?? 0) + 1);
  const weights = pool.map((each, index) => 1 / (index + 1) / (1 + (children.get(each?.number ?? null) ?? 0)));

  let left = chance(brief.search.seed, experiments.length) * weights.reduce((sum, weight) => sum + weight, 0);
  for (const [index, weight] of weights.entries()) {
    left -= weight;
    if (left < 0) return pool[index] ?? null;
  }
  return null;
}

/** From 0 up to 1, the same for the same seed and experiment. */
function chance(seed: number, experiment: number): number {
  return createHash("sha256").update(`${seed}/${experiment}`).digest().readUInt32BE() / 2 ** 32;
}
