import { formatScore } from "../../../lib/text/format.ts";
import { noScore } from "../../metrics/measurement.ts";
import type { Campaign } from "../../model/campaign.ts";
import type { Event } from "../../model/events.ts";
import type { Experiment, TooExpensive } from "../../model/experiment.ts";

/** What is left for running candidates. A price counts from the moment that it is accepted, so lanes cannot share it. */
export function priceBudgetLeft(campaign: Campaign, except?: Experiment): number {
  const accepted = campaign.experiments.filter(
    (each) => each !== except && each.tooDear === null && !each.measurement?.rejected,
  );
  const spent = accepted.reduce((sum, { price }) => sum + (price ?? 0), 0);
  // Rounded, or a price that just fits would be turned away by a sum's last bit.
  return Math.round(((campaign.brief.cost?.campaignBudget ?? Infinity) - spent) * 1e9) / 1e9;
}

/** Rejects a candidate whose price is over a limit, without running it. Null when it may be run. */
export function rejectIfTooExpensive(campaign: Campaign, experiment: Experiment): Event | null {
  const { cost } = campaign.brief;
  const { price, number } = experiment;
  if (!cost || price === null) return null;

  const amount = (value: number): string => `${formatScore(value)} ${cost.unit}`;
  const reject = (exceeded: TooExpensive, limit: string): Event => ({
    type: "MeasurementSettled",
    experiment: number,
    measurement: noScore(`It was not run: it would cost ${amount(price)}, and ${limit}.`),
    tooDear: exceeded,
  });
  const cap = cost.capPerCandidate ?? Infinity;
  const left = priceBudgetLeft(campaign, experiment);
  if (price > cap) return reject("cap", `the cap is ${amount(cap)}`);
  return price > left ? reject("remainder", `the campaign has ${amount(left)} left`) : null;
}
