import { type Campaign, experimentOf, sessionOf } from "../campaign/campaign.ts";
import type { Session } from "../campaign/tasks.ts";
import type { Item } from "../inbox/items.ts";
import { isStranded, replyText } from "../inbox/waiting.ts";
import { oneLine } from "../text/clip.ts";
import type { ItemJson } from "./shapes.ts";

export function itemJson(campaign: Campaign, item: Item): ItemJson {
  const session = item.session === null ? null : sessionOf(campaign, item.session);
  return {
    id: `${campaign.id}.${item.number}`,
    number: item.number,
    campaign: campaign.id,
    kind: item.kind,
    state: item.state,
    key: item.key,
    for: purposeOf(campaign, session),
    hit: item.hit,
    tried: item.tried,
    fix: item.fix,
    next_steps: item.nextSteps,
    reply: replyText(campaign, item.number),
    previous_reply: item.previous === null ? null : replyText(campaign, item.previous),
    experiment: session?.experiment ?? null,
    session: session && sessionName(campaign, session),
    agent: session?.agent.kind ?? null,
    opened_at: new Date(item.openedAt).toISOString(),
    settled_by: item.settledBy?.name ?? null,
    not_resumed: isStranded(campaign, item) ? whyHeld(campaign) : null,
  };
}

export function sessionName(campaign: Campaign, session: Session): string {
  return `${campaign.id}-s${session.id}`;
}

function purposeOf(campaign: Campaign, session: Session | null): string {
  const objective = oneLine(campaign.brief.objective, 300);
  if (session === null || session.experiment === null) return objective;
  const { idea } = experimentOf(campaign, session.experiment);
  return `experiment ${session.experiment}: ${idea ? oneLine(idea, 300) : objective}`;
}

function whyHeld({ stop }: Campaign): ItemJson["not_resumed"] {
  if (stop?.fault) return { cause: stop.fault.cause, fix: stop.fault.fix };
  const by = stop?.by ? ` by ${stop.by.name}` : "";
  return { cause: `The campaign was ${stop?.detail === "paused" ? "paused" : "stopped"}${by}.`, fix: null };
}
