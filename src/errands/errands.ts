// An errand is work for a campaign that has stopped. The campaign runs again for it alone, with the inbox and all, and
// then returns to the stop that it came from.
import { type Campaign, closedExperiments, errandOf, hasTask, sessionOf } from "../campaign/campaign.ts";
import { type Decision, record, refuse, unchanged } from "../campaign/decision.ts";
import type { Event } from "../campaign/events.ts";
import { askedClosingStep } from "../search/closing-comparison.ts";
import { gainOf, goalAchieved } from "../search/gain.ts";
import { bestCandidate } from "../search/ranking.ts";
import type { Errand, ErrandKind, ErrandResult } from "./errand.ts";

export type BeginErrand = { type: "BeginErrand"; errand: ErrandKind };
export type FinishErrand = { type: "FinishErrand"; begunAt: number; result: ErrandResult };

export function beginErrand(campaign: Campaign, { errand }: BeginErrand): Decision {
  const { id, stop, seed } = campaign;
  const pending = errandOf(campaign);
  if (pending) return refuse("still_stopping", `${id} has a ${pending.kind} job under way. Let it finish, or stop it.`);
  if (!stop || stop.reason === "waiting_for_user") {
    return refuse("still_stopping", `${id} has not finished. Wait for it, or stop it.`);
  }
  const best = bestCandidate(campaign);
  if (errand.kind !== "learn" && !best) return refuse("not_found", `${id} has no valid candidate to ${errand.kind}.`);
  if (errand.kind === "confirm" && campaign.brief.cost) {
    return refuse("not_allowed", `${id}'s candidates cost money to run, so each is measured once and no more.`);
  }
  if (!seed || campaign.experiments.length === 0) return refuse("not_found", `${id} has no experiment to learn from.`);
  const learnt = campaign.errands.findLast(({ kind, result }) => kind === "learn" && result?.ok);
  const begun: Event = { type: "ErrandBegun", errand, commit: best?.commit ?? seed.commit };
  // A second session would only put the same experiments in other words.
  if (errand.kind === "learn" && learnt?.experiments === closedExperiments(campaign).length) {
    return record(begun, {
      type: "ErrandEnded",
      result: { ok: true, said: "Nothing has happened since it was last learnt from.", url: null },
    });
  }
  return record(begun);
}

/** Opens the errand's session if it needs one. What is left after that is the hub's own job. */
export function errandStep(campaign: Campaign, errand: Errand): Event[] {
  if (errand.kind === "confirm") return hasTask(campaign, "due", "running") ? [] : confirmStep(campaign, errand);
  if (isLeftToHub(campaign, errand) || errand.session !== null) return [];
  return [
    {
      type: "SessionOpened",
      role: errand.kind,
      agent: campaign.agents.implement,
      experiment: null,
      commit: errand.commit,
    },
  ];
}

function confirmStep(campaign: Campaign, { returnTo }: Errand): Event[] {
  const step = askedClosingStep(campaign);
  if (step) return [step];
  const gain = gainOf(campaign);
  const said =
    gain?.verdict === "gain" ? "The gain is confirmed." : (gain?.reason ?? "No candidate is valid any more.");
  const ended: Event = { type: "ErrandEnded", result: { ok: true, said, url: null } };
  // Nobody has asked for more sessions, so a campaign whose goal turns out to be unmet waits to be resumed.
  return returnTo?.reason === "goal_achieved" && !goalAchieved(campaign)
    ? [ended, { type: "CampaignStopped", stop: { reason: "stopped", detail: null, fault: null }, rules: 2 }]
    : [ended];
}

export function isLeftToHub(campaign: Campaign, errand: Errand): boolean {
  if (errand.session !== null) return sessionOf(campaign, errand.session).state === "closed";
  return errand.kind === "deploy" && (campaign.brief.start !== null || entryPointFor(campaign, errand) !== undefined);
}

/** The errand whose session wrote the entry point: this one, or an earlier one that deployed the same candidate. */
export function entryPointFor({ errands }: Campaign, errand: Errand): Errand | undefined {
  if (errand.session !== null) return errand;
  return errands.findLast(
    ({ kind, commit, session, result }) =>
      kind === "deploy" && commit === errand.commit && session !== null && result?.ok,
  );
}

export function finishErrand(campaign: Campaign, { begunAt, result }: FinishErrand): Decision {
  return errandOf(campaign)?.begunAt === begunAt ? record({ type: "ErrandEnded", result }) : unchanged;
}
