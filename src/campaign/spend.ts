import type { AgentSettings } from "../../config/settings.ts";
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
export function roundUsd(usd: number): number {
  return Math.round(usd * 1e9) / 1e9;
}

/** Fills in the cost of a run whose program reported only tokens, if the config has a price. */
export function priced(spend: Spend, { price }: AgentSettings): Spend {
  if (spend.costUsd !== null || !price || spend.inputTokens + spend.outputTokens === 0) return spend;
  const { inputTokens, cachedTokens, outputTokens } = spend;
  const perMillion =
    (inputTokens - cachedTokens) * price.input + cachedTokens * price.cachedInput + outputTokens * price.output;
  return { ...spend, costUsd: roundUsd(perMillion / 1e6) };
}
