import type { Campaign } from "../../model/campaign.ts";
import type { Decision } from "../../model/decision.ts";
import { isDecision } from "../../model/items.ts";
import { pause, resume, stop } from "../../rules/lifecycle/lifecycle.ts";
import { type Act, permit } from "../../rules/policy/rights.ts";
import { hasDelivered } from "../../service/pull-requests.ts";
import type { RequestContext } from "../../service/request-context.ts";
import type { Action } from "../../views/api-shapes.ts";
import type { ItemJson } from "../../views/shapes.ts";

type Offer = Pick<Action, "act" | "label"> & Partial<Action> & { right?: Act; query?: string };
type Offered = { actions: Action[]; cannot: string | null };

const reply: Offer = { act: "reply", label: "Reply", input: "note" };
const acknowledge: Offer = { act: "ack", label: "Acknowledge" };
const approve: Offer = { act: "approve", label: "Approve", style: "primary", right: "approve" };
const deny: Offer = { act: "deny", label: "Deny", style: "danger", input: "reason" };
const decline: Offer = { act: "decline", label: "Decline", confirm: "The agent will go on without it. Decline?" };
const retry: Offer = { act: "retry", label: "Retry", style: "primary", right: "build" };
const snooze: Offer = { act: "snooze", label: "Snooze" };
const remove: Offer = { act: "delete", label: "Delete", method: "DELETE" };
const removeOpen: Offer = {
  ...remove,
  query: "?confirmed=1",
  confirm: "It is open. Deleting it declines it, and the agent goes on without. Delete?",
};

/** What an item offers, less what this person may not do. The service checks again when they do it. */
export function itemActions(context: RequestContext, campaign: Campaign, item: ItemJson): Offered {
  const offers = item.state === "open" ? [...offersOf(item), ...waysToPutAside(campaign, item)] : settledOffers(item);
  return permitted(context, campaign, `/api/inbox/${item.id}`, offers);
}

export function jobActions(context: RequestContext, campaign: Campaign): Action[] {
  const changes = (decision: Decision): boolean => "events" in decision && decision.events.length > 0;
  const confirm = "Its work is kept, and what it has open is closed. Stop?";
  const offers: [boolean, Offer][] = [
    [true, { act: "say", label: "Send", input: "text" }],
    [hasDelivered(campaign), { act: "pr", label: "Open PR", style: "primary", right: "build" }],
    [
      changes(resume(campaign, { type: "Resume", terms: null }, context.now())),
      { act: "resume", label: "Resume", right: "build" },
    ],
    [changes(pause(campaign)), { act: "pause", label: "Pause", right: "stop" }],
    [changes(stop(campaign)), { act: "stop", label: "Stop", style: "danger", right: "stop", confirm }],
  ];
  const apt = offers.flatMap(([applies, offer]) => (applies ? [offer] : []));
  return permitted(context, campaign, `/api/jobs/${campaign.id}`, apt).actions;
}

function offersOf(item: ItemJson): Offer[] {
  switch (item.kind) {
    case "request":
      return [{ act: "reply", label: "Done", style: "primary" }, reply, decline];
    case "question":
      return [...item.options.map((note): Offer => ({ act: "reply", label: note, body: { note } })), reply, decline];
    case "notice":
      return [acknowledge, reply];
    case "tool_call": {
      const forTurn: Offer = { ...approve, label: "Allow for this turn", style: null, body: { for_turn: true } };
      return item.similar === null ? [approve, deny] : [approve, forTurn, deny];
    }
    case "job_start":
    case "access":
      return [approve, deny];
    case "failed": {
      const again = (label: string, body: Action["body"]): Offer => ({ ...retry, label, style: null, body });
      const anew = item.transcript_gone ? [again("New session", { new_session: true })] : [];
      return [retry, ...anew, again("Start over", { fresh: true }), acknowledge];
    }
    case "denied":
      return [acknowledge];
    case "budget":
      return [
        { ...approve, label: "Extend", right: "answer" },
        { ...acknowledge, label: "Finish" },
      ];
  }
}

/** Reminders come in chat alone, and a tool call has a deadline in their place. A decision cannot be deleted. */
function waysToPutAside({ home }: Campaign, item: ItemJson): Offer[] {
  const snoozing = home && item.kind !== "tool_call" ? [snooze] : [];
  if (isDecision(item)) return snoozing;
  return item.kind === "request" || item.kind === "question" ? [...snoozing, removeOpen] : [remove];
}

/** An answer that did not resume its session is sent again by an empty reply. */
function settledOffers(item: ItemJson): Offer[] {
  return item.not_resumed ? [{ ...retry, act: "reply" }] : [remove];
}

function permitted({ settings, caller }: RequestContext, campaign: Campaign, base: string, offers: Offer[]): Offered {
  const current = settings();
  const actions: Action[] = [];
  const refusals: string[] = [];
  for (const { right = "answer", query = "", ...offer } of offers) {
    const verdict = permit(current, caller, right, campaign);
    const path = offer.method === "DELETE" ? base + query : `${base}/${offer.act}`;
    if ("refusal" in verdict) refusals.push(verdict.refusal.message);
    else actions.push({ method: "POST", path, body: {}, style: null, input: null, confirm: null, ...offer });
  }
  return { actions, cannot: refusals[0] ?? null };
}
