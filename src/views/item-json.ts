import { oneLine } from "../../lib/text/clip.ts";
import { type Campaign, experimentOf, sessionOf } from "../model/campaign.ts";
import { type Item, subjectOf } from "../model/items.ts";
import type { Session } from "../model/tasks.ts";
import { callerNeeded, isStranded, replyText, waitsForCaller } from "../rules/inbox/waiting.ts";
import { describeBrief } from "./brief-words.ts";
import type { ItemJson } from "./shapes.ts";

type OwnFields<T = ItemJson> = T extends ItemJson ? Omit<T, Exclude<keyof ItemJson, "kind">> : never;

export function itemJson(campaign: Campaign, item: Item): ItemJson {
  const session = item.session === null ? null : sessionOf(campaign, item.session);
  return {
    id: `${campaign.id}.${item.number}`,
    number: item.number,
    campaign: campaign.id,
    state: item.state,
    subject: oneLine(subjectOf(item), 200),
    ...ownFields(campaign, item),
    for: purposeOf(campaign, session),
    reply: replyText(campaign, item.number),
    reason: item.reason,
    owner: campaign.owner.name,
    experiment: session?.experiment ?? null,
    session: session && sessionName(campaign, session),
    agent: session?.agent.kind ?? null,
    opened_at: isoTime(item.openedAt),
    settled_by: item.settledBy?.name ?? null,
    not_resumed: isStranded(campaign, item) ? whyHeld(campaign) : null,
  };
}

export function sessionName(campaign: Campaign, session: Session): string {
  return `${campaign.id}-s${session.id}`;
}

export function isoTime(at: number): string {
  return new Date(at).toISOString();
}

function ownFields(campaign: Campaign, item: Item): OwnFields {
  const { kind } = item;
  switch (kind) {
    case "request": {
      const { key, hit, tried, fix, nextSteps, previous } = item;
      return {
        kind,
        key,
        hit,
        tried,
        fix,
        next_steps: nextSteps,
        previous_reply: previous === null ? null : replyText(campaign, previous),
      };
    }
    case "question":
      return { kind, question: item.question, options: item.options };
    case "notice":
      return { kind, message: item.message };
    case "tool_call": {
      const { tool, command, rule, untrusted, similar, machine, sandbox } = item;
      return {
        kind,
        tool,
        command,
        rule,
        untrusted,
        similar,
        machine,
        sandbox,
        expires_at: isoTime(item.expiresAt),
        for_turn: item.forTurn,
      };
    }
    case "job_start":
      return { kind, held: item.held, why: item.why, brief: describeBrief(campaign) };
    case "access":
      return { kind, name: item.name, why: item.why, grants: item.grants };
    case "failed": {
      const { cause, fix, retryAt } = item.fault;
      return {
        kind,
        cause,
        fix,
        transcript_gone: item.fault.kind === "transcript",
        retry_at: retryAt ? isoTime(retryAt) : null,
      };
    }
    case "denied":
      return { kind, tool: item.tool, command: item.command, rule: item.rule };
    case "budget":
      return { kind, ran_out: item.ranOut, trend: item.trend, offer: item.offer };
  }
}

function purposeOf(campaign: Campaign, session: Session | null): string {
  const objective = oneLine(campaign.brief.objective, 300);
  if (session === null || session.experiment === null) return objective;
  const { idea } = experimentOf(campaign, session.experiment);
  return `experiment ${session.experiment}: ${idea ? oneLine(idea, 300) : objective}`;
}

function whyHeld(campaign: Campaign): ItemJson["not_resumed"] {
  const { stop } = campaign;
  if (waitsForCaller(campaign)) return { cause: callerNeeded(campaign), fix: null };
  if (stop?.fault) return { cause: stop.fault.cause, fix: stop.fault.fix };
  const by = stop?.by ? ` by ${stop.by.name}` : "";
  return { cause: `The campaign was ${stop?.detail === "paused" ? "paused" : "stopped"}${by}.`, fix: null };
}
