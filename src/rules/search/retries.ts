import type { Measurement } from "../../metrics/measurement.ts";
import type { Campaign } from "../../model/campaign.ts";
import type { Evaluation } from "../../model/tasks.ts";
import { canRepeat } from "./noise.ts";

/** A run that failed is made again where the cause may lie outside the code, so that a passing fault decides nothing. */
export function deservesRetry(campaign: Campaign, evaluation: Evaluation, result: Measurement): boolean {
  return evaluation.retries < maxRetries(campaign, evaluation, result);
}

function maxRetries(campaign: Campaign, { purpose, experiment }: Evaluation, result: Measurement): number {
  const isTrusted = experiment === null || purpose === "holdout" || purpose === "remeasure";
  const tries = isTrusted ? 2 : 1;
  if (result.failure === undefined || result.failure === "timeout") return 0;
  if (result.failure === "setup") return tries;
  // It has been paid for once.
  if (campaign.brief.cost && purpose !== "gates" && purpose !== "price") return 0;
  if (result.failure === "killed") return tries;
  if (isTrusted) return purpose !== "gates" && canRepeat(campaign, result) ? tries : 1;
  // A candidate that fails a gate now and then must not get a second chance to pass it.
  return purpose === "candidate" && canRepeat(campaign, result) ? 1 : 0;
}
