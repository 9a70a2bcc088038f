import { isoTime } from "../../../lib/text/format.ts";
import { rulesOf } from "../../items/kinds.ts";
import type { Campaign } from "../../model/campaign.ts";
import type { Item } from "../../model/items.ts";
import type { RequestContext } from "../../service/request-context.ts";
import type { ApiItem } from "../../views/api-shapes.ts";
import { itemJson } from "../../views/item-json.ts";
import { codeRows, itemOutcome, itemRows, itemState, itemTitle } from "../../views/rows.ts";
import { itemActions } from "./actions.ts";
import { nameOf } from "./me.ts";

/** Reads the person's marks once, and gives the way to show them any number of items. */
export async function itemViewer(context: RequestContext): Promise<(campaign: Campaign, item: Item) => ApiItem> {
  const read = new Set(await context.inboxIndex.readMarks(nameOf(context)));
  return (campaign, item) => itemView(context, campaign, item, !read.has(`${campaign.id}.${item.number}`));
}

export function itemView(context: RequestContext, campaign: Campaign, item: Item, isUnmarked: boolean): ApiItem {
  const json = itemJson(campaign, item);
  return {
    ...json,
    title: itemTitle(json),
    rows: itemRows(json).map(([label, value]) => ({ label, value, code: codeRows.includes(label) })),
    state_words: itemState(json),
    happening: item.state === "open" ? null : itemOutcome(json),
    settled_at: item.settledAt === null ? null : isoTime(item.settledAt),
    door: item.settledBy?.door ?? null,
    project: campaign.project,
    group: rulesOf(item).group,
    unread: (item.state === "open" || json.not_resumed !== null) && isUnmarked,
    ...(item.deleted ? { actions: [], cannot: null } : itemActions(context, campaign, json)),
  };
}
