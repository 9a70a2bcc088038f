import { isoTime } from "../../../lib/text/format.ts";
import type { Campaign } from "../../model/campaign.ts";
import { listedItems } from "../../rules/inbox/waiting.ts";
import type { JobRow } from "../../views/api-shapes.ts";
import { statusJson } from "../../views/status.ts";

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
