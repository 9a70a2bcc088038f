import { isoTime } from "../../lib/text/format.ts";
import { type Campaign, itemOf } from "../model/campaign.ts";
import type { Entry } from "../model/events.ts";
import { subjectOf } from "../model/items.ts";
import type { AuditJson } from "../views/shapes.ts";
import type { Context } from "./context.ts";

const page = 200;

/** Every decision since a time, oldest first: who, when and through which door. */
export async function audit({ events, inboxIndex, campaigns }: Context, since: number): Promise<AuditJson[]> {
  const found: AuditJson[] = [];
  for (let offset = 0, more = true; more; offset += page) {
    const ids = await inboxIndex.list("all", offset, page);
    for (const id of ids) {
      const campaign = await campaigns.get(id);
      const entries = campaign.updatedAt >= since ? await events.read(id, 0) : [];
      const recent = entries.filter(({ at, version }) => at >= since && version <= campaign.version);
      found.push(...recent.flatMap((entry) => decisionIn(campaign, entry) ?? []));
    }
    more = ids.length === page;
  }
  return found.sort((a, b) => a.at.localeCompare(b.at));
}

function decisionIn(campaign: Campaign, { at, by, event }: Entry): AuditJson | null {
  const base = {
    at: isoTime(at),
    campaign: campaign.id,
    by: by?.name ?? null,
    door: by?.door ?? null,
    item: null,
    kind: null,
    reason: null,
  };
  if (event.type === "ItemSettled" && (by || event.state !== "closed")) {
    const item = itemOf(campaign, event.item);
    const decision = event.forTurn ? "approved for the turn" : event.state;
    return {
      ...base,
      decision,
      item: item.number,
      kind: item.kind,
      subject: subjectOf(item),
      reason: event.reason ?? null,
    };
  }
  if (!by) return null;
  const subject = campaign.brief.objective;
  if (event.type === "CampaignCreated") return { ...base, decision: "launched", subject };
  if (event.type === "CampaignResumed") return { ...base, decision: "resumed", subject };
  if (event.type === "TermsChanged") return { ...base, decision: "changed the terms", subject };
  return event.type === "HaltRequested" ? { ...base, decision: event.stop.detail ?? "stopped", subject } : null;
}
