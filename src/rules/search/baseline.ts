// Before any session is paid for, the baseline and its gates are run, and what looks wrong is put to the owner.

import type { Fault } from "../../../lib/errors/fault.ts";
import { clipStart } from "../../../lib/text/clip.ts";
import type { Measurement } from "../../metrics/measurement.ts";
import type { Campaign } from "../../model/campaign.ts";
import type { Event } from "../../model/events.ts";
import { metricQuestion, targetQuestion } from "./brief-questions.ts";
import { orderBaseline } from "./evaluations.ts";
import { baselineRunsWanted } from "./noise.ts";
import { baselineScore } from "./ranking.ts";
import { guardsOnOneRun } from "./selection.ts";

const maxLikeFailures = 3;

/** The next step of that check, or null when the search can begin. */
export function baselineStep(campaign: Campaign, commit: string): Event | null {
  const { brief, experiments, baselineRuns, baselineGates, baselineHoldout, checked } = campaign;
  if (experiments.length > 0) return null;
  if (baselineRuns.length < baselineRunsWanted(campaign)) return orderBaseline("baseline", commit);
  const question = metricQuestion(campaign);
  if (question) return question;
  if (brief.gates.length > 0 && !baselineGates) return orderBaseline("gates", commit);
  if (brief.holdout && baselineHoldout.length === 0) return orderBaseline("holdout", commit);
  return checked ? targetQuestion(campaign) : { type: "BaselineChecked" };
}

/** Experiments that keep failing as the baseline does, or on a file that the brief protects by mistake, are no search. */
export function likeFailures(campaign: Campaign): Fault | null {
  const latest = campaign.experiments
    .slice(campaign.retriedAt)
    .filter(({ closed }) => closed)
    .slice(-maxLikeFailures)
    .flatMap(({ measurement }) => (measurement?.score === null ? [measurement] : []));
  const last = latest[maxLikeFailures - 1];
  if (!last || new Set(latest.map(signatureOf)).size > 1) return null;

  const fix = last.implied
    ? "List the file under `editable` in the brief, and start over."
    : "If it lacks a variable, a file or a program, supply that and retry. If the brief is wrong, correct it and start over.";
  const cause = `${maxLikeFailures} experiments in a row failed in the same way. ${last.problem}`;
  return last.implied || failsOnBaselineToo(campaign, last)
    ? { kind: "other", cause: `${cause}\n${clipStart(last.output.trim(), 1500)}`.trim(), fix }
    : null;
}

function failsOnBaselineToo(campaign: Campaign, { rejected, problem, gates, metrics }: Measurement): boolean {
  const { baseline, baselineGates, brief } = campaign;
  if (!rejected) return baselineScore(campaign) === null;
  if (gates) return gates.some(({ name }) => baselineGates?.gates?.some((gate) => gate.name === name && !gate.passed));
  // A guard whose figure is never there. One that the baseline breaks may be what the search is meant to mend.
  const unread = brief.guards.filter(({ name }) => !metrics?.[name] && problem?.includes(name));
  return baseline !== null && guardsOnOneRun(campaign, unread, baseline).some(({ passed }) => !passed);
}

/** The problem and the last line printed, less the figures and folders that differ from run to run. */
function signatureOf({ problem, output }: Measurement): string {
  const lastLine = output.trim().split("\n").at(-1) ?? "";
  return `${problem}\n${lastLine.replace(/\S*\/\S*|\d+/g, "")}`;
}
