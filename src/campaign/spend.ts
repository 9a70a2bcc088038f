import type { Spend } from "./runs.ts";

export const nothingSpent: Spend = { costUsd: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

/** One run of unknown cost makes the total unknown: a sum that left it out would read as the whole. */
export function addSpend(a: Spend, b: Spend): Spend {
  return {
    costUsd: a.costUsd === null || b.costUsd === null ? null : roundUsd(a.costUsd + b.costUsd),
    inputTokens: a.inputTokens + b.inputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    outputTokens: a.outputTokens + b.outputTokens,
  };
}

/** Keeps 0.1 + 0.2 from passing a limit of 0.3. */
function roundUsd(usd: number): number {
  return Math.round(usd * 1e9) / 1e9;
}
