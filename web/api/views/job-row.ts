import type { Campaign } from "../../../src/campaign/campaign.ts";
import { listedItems } from "../../../src/inbox/waiting.ts";
import { isoTime } from "../../../src/record/item-json.ts";
import { statusJson } from "../../../src/record/status.ts";
import type { JobRow } from "../shapes.ts";

export function jobRow(campaign: Campaign): JobRow {
  const { requests: _requests, measuring: _measuring, ...status } = statusJson(campaign);
  return {
    ...status,
    id: campaign.id,
    project: campaign.project,
    direction: campaign.brief.direction,
    open_items: listedItems(campaign).length,
    created_at: isoTime(campaign.createdAt),
  };
}
