import type { Campaign } from "../../../src/campaign/campaign.ts";
import type { Item, Kind } from "../../../src/inbox/items.ts";
import { isoTime, itemJson } from "../../../src/record/item-json.ts";
import { itemTitle, nowHappening } from "../../../src/record/item-words.ts";
import { codeRows, itemRows, itemState } from "../../../src/record/rows.ts";
import type { Visit } from "../../desk.ts";
import type { ApiItem } from "../shapes.ts";
import { itemActions } from "./actions.ts";
import { nameOf } from "./me.ts";

export const groups: Record<Kind, ApiItem["group"]> = {
  tool_call: "decide",
  job_start: "decide",
  access: "decide",
  request: "answer",
  question: "answer",
  failed: "stopped",
  denied: "stopped",
  budget: "news",
  notice: "news",
};

/** Reads the person's marks once, and gives the way to show them any number of items. */
export async function itemViewer(visit: Visit): Promise<(campaign: Campaign, item: Item) => ApiItem> {
  const read = new Set(await visit.inboxIndex.readMarks(nameOf(visit)));
  return (campaign, item) => itemView(visit, campaign, item, !read.has(`${campaign.id}.${item.number}`));
}

export function itemView(visit: Visit, campaign: Campaign, item: Item, isUnmarked: boolean): ApiItem {
  const json = itemJson(campaign, item);
  return {
    ...json,
    title: itemTitle(json),
    rows: itemRows(json).map(([label, value]) => ({ label, value, code: codeRows.includes(label) })),
    state_words: itemState(json),
    happening: item.state === "open" ? null : nowHappening(json),
    settled_at: item.settledAt === null ? null : isoTime(item.settledAt),
    door: item.settledBy?.door ?? null,
    project: campaign.project,
    group: groups[item.kind],
    unread: (item.state === "open" || json.not_resumed !== null) && isUnmarked,
    ...(item.deleted ? { actions: [], cannot: null } : itemActions(visit, campaign, json)),
  };
}
