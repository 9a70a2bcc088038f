// The questions that Kapso itself asks about a brief that looks wrong, and what their answers change.
import { quote } from "../../../lib/errors/input-error.ts";
import type { Brief } from "../../brief/brief.ts";
import { figureIn } from "../../metrics/figure.ts";
import { figureWriter, withUnit } from "../../metrics/format.ts";
import { plainName } from "../../metrics/output.ts";
import { convert, kindOf, unitInName } from "../../metrics/units.ts";
import type { Campaign } from "../../model/campaign.ts";
import type { Event } from "../../model/events.ts";
import type { Experiment } from "../../model/experiment.ts";
import type { ItemOf } from "../../model/items.ts";
import { saysYes } from "../inbox/reply-words.ts";
import { replyText } from "../inbox/waiting.ts";
import { meetsTarget } from "./comparison.ts";
import { baselineScore, scoreName, scoreUnit } from "./ranking.ts";

type Question = ItemOf<"question">;
type Topic = NonNullable<Question["topic"]>;

/** The changes to the brief, or `unclear` to ask again. */
type Answer = Partial<Brief> | "unclear" | "stop";

const maxOptions = 10;
const lowerIsBetter =
  /loss|error|latency|time|duration|size|bytes|memory|cost|perplexity|(^|_)(r?mse|mae|bpb|ppl|[wc]er)($|_)/i;

export function metricQuestion(campaign: Campaign): Event | null {
  const { baseline, brief } = campaign;
  const figures = Object.entries(baseline?.metrics ?? {})
    .filter(([name]) => !brief.guards.some((guard) => guard.name === name))
    .slice(-maxOptions);
  const isByName = !brief.metric?.pattern && !brief.metric?.path;
  if (baseline?.score !== null || baseline.failure || baseline.garbled || !isByName || figures.length === 0)
    return null;

  const lines = figures.map(
    ([name, { value, unit }]) => `${name}: ${figureWriter(unit)(value)}, to ${likelyDirection(brief, name, unit)}`,
  );
  const words =
    `The baseline printed no ${scoreName(brief)}. Which of these figures is the score?\n\n${lines.join("\n")}\n\n` +
    "For the other direction, reply with the name and minimize or maximize. Next time, give it as `metric` in the brief.";
  return ask(
    campaign,
    "metric",
    words,
    figures.map(([name]) => name),
  );
}

export function targetQuestion(campaign: Campaign): Event | null {
  const { brief } = campaign;
  const baseline = baselineScore(campaign);
  if (baseline === null || brief.target === null) return null;
  const unit = scoreUnit(campaign);
  const write = figureWriter(unit, [baseline, brief.target]);
  if (brief.targetUnit !== null) {
    const words = `The target is ${withUnit(String(brief.target), brief.targetUnit)}, which cannot be compared with the baseline's ${write(baseline)}. Reply with the target as a plain number.`;
    return ask(campaign, "target", words, ["No target", "Stop"]);
  }
  if (!meetsTarget(brief, baseline)) return null;

  const [better, other] = brief.direction === "maximize" ? ["higher", "Minimize"] : ["lower", "Maximize"];
  const words =
    `The baseline is ${write(baseline)}, which already meets the target of ${write(brief.target)}, since the brief ` +
    `says that ${better} is better. Is the direction wrong? You can also reply with a new target.`;
  return ask(campaign, "target", words, [`${other} instead`, "No target", "Stop"]);
}

/** A target that was given with a unit is converted once the baseline's is known. */
export function targetInUnit(campaign: Campaign): Event | null {
  const { brief } = campaign;
  if (brief.target === null || brief.targetUnit === null || !campaign.readings[scoreName(brief)]) return null;
  const target = convert(brief.target, brief.targetUnit, scoreUnit(campaign) ?? unitInName(scoreName(brief)));
  return target === null ? null : { type: "BriefAmended", item: null, brief: { ...brief, target, targetUnit: null } };
}

/** Holds an experiment that changed a file which a command names or runs: `wait` while the owner is being asked. */
export function protectionQuestion(campaign: Campaign, { measurement, number }: Experiment): Event | "wait" | null {
  const paths = measurement?.implied;
  if (!paths || campaign.halting) return null;
  const last = lastQuestion(campaign, "protection");
  if (last) return last.state === "open" ? "wait" : null;

  const files = paths.map(quote).join(", ");
  const words =
    `Experiment ${number} changed ${files}, which is protected because a command of the brief names or runs it. May ` +
    "experiments change it? They could then change how the score is computed, too. Next time, list it under `editable` in the brief.";
  return ask(campaign, "protection", words, ["Let it change", "Keep it protected"], paths);
}

/** What follows from a question that has been settled. */
export function answerStep(campaign: Campaign): Event[] {
  const item = campaign.items.find(
    (each): each is Question => each.kind === "question" && !!each.topic && each.state !== "open" && !each.outcome,
  );
  if (!item) return [];
  const answer = readAnswer(campaign, item);
  if (answer === "unclear") return [{ type: "QuestionDropped", item: item.number }];
  if (answer !== "stop") return [{ type: "BriefAmended", item: item.number, brief: { ...campaign.brief, ...answer } }];
  return [
    { type: "QuestionDropped", item: item.number },
    { type: "HaltRequested", stop: { reason: "stopped", detail: null, fault: null } },
  ];
}

function readAnswer(campaign: Campaign, { topic, state, number, paths = [] }: Question): Answer {
  if (state === "declined") return topic === "target" && campaign.brief.targetUnit ? withoutTarget : {};
  const reply = state === "answered" ? (replyText(campaign, number) ?? "").trim() : "";
  if (topic === "metric") return readMetricAnswer(campaign, reply);
  if (topic === "target") return readTargetAnswer(campaign, reply);

  const { protect, implied, editable } = campaign.brief;
  if (/^(keep|no\b|don'?t|do not)/i.test(reply) || (state === "closed" && campaign.halting)) return {};
  if (!saysYes(reply) && !/^(let it change|allow( it)?)\W*$/i.test(reply)) return "unclear";
  const others = (all: string[]): string[] => all.filter((path) => !paths.includes(path));
  return { protect: others(protect), implied: others(implied), editable: editable[0] ? [...editable, ...paths] : [] };
}

const withoutTarget = { target: null, targetUnit: null };

function readMetricAnswer({ baseline, brief }: Campaign, reply: string): Answer {
  const words = ` ${plainName(reply.replace(/[^\p{L}\d_.@/%()-]+|\.$/gu, " ")).replaceAll("_", " ")} `;
  const isNamed = (name: string): boolean => words.includes(` ${plainName(name).replaceAll("_", " ")} `);
  const named = Object.entries(baseline?.metrics ?? {}).filter(([name]) => isNamed(name));
  // `val_loss` names `loss` too.
  const [only, ...others] = named.filter(([name]) => !named.some(([other]) => other !== name && other.includes(name)));
  if (!only || others.length > 0 || /\bnot?\b/i.test(reply)) return "unclear";
  const [name, { unit }] = only;
  const direction = directionIn(reply.replace(name, "")) ?? likelyDirection(brief, name, unit);
  return { metric: { ...brief.metric, name }, direction };
}

function readTargetAnswer({ brief }: Campaign, reply: string): Answer {
  if (/^stop\W*$/i.test(reply)) return "stop";
  if (/^(no target|none)\W*$/i.test(reply)) return withoutTarget;
  if (/\b(not?|don'?t)\b/i.test(reply)) return "unclear";
  const opposite = brief.direction === "maximize" ? "minimize" : "maximize";
  const direction = directionIn(reply) ?? (saysYes(reply) && !brief.targetUnit ? opposite : null);
  const target = figureIn(reply.replace(/^\D*?(?=-?\.?\d)/, ""));
  if (!direction && !target) return "unclear";
  return { ...(direction && { direction }), ...(target && { target: target.value, targetUnit: target.unit }) };
}

function directionIn(reply: string): Brief["direction"] | null {
  if (/\b(minimi[sz]e|lower)\b/i.test(reply)) return "minimize";
  return /\b(maximi[sz]e|higher)\b/i.test(reply) ? "maximize" : null;
}

/** Only a proposal, which the question shows. */
function likelyDirection({ direction }: Brief, name: string, unit: string | null): Brief["direction"] {
  const isRate = kindOf(unit).endsWith("/time") || /per_?s/i.test(name);
  const isCost = /^(time|size)(\/|$)/.test(kindOf(unit ?? unitInName(name))) || lowerIsBetter.test(name);
  return isCost && !isRate ? "minimize" : direction;
}

/** Null when nobody can be asked, and when the owner has had their say. */
function ask(campaign: Campaign, topic: Topic, words: string, options: string[], paths?: string[]): Event | null {
  const earlier = lastQuestion(campaign, topic);
  if (!campaign.inbox.enabled || campaign.tools.unattended || earlier?.state === "declined") return null;
  const last = campaign.items.findLast((item) => item.kind === "question" && item.topic === topic);
  const wasUnclear =
    last?.state === "answered" && last !== earlier && !/^stop/i.test(replyText(campaign, last.number) ?? "");
  const question = `${wasUnclear ? "That reply was none of the choices. " : ""}${words}`;
  const content = { kind: "question", question, options, topic, ...(paths && { paths }) } as const;
  return { type: "ItemOpened", content, session: null, waits: false, mentionsOwner: true };
}

function lastQuestion({ items }: Campaign, topic: Topic): Question | undefined {
  return items.findLast(
    (item): item is Question => item.kind === "question" && item.topic === topic && item.outcome !== "dropped",
  );
}
