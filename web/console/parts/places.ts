import { withQuery } from "../hub/request.ts";

export interface CampaignView {
  experiment?: number | "baseline" | null;
  session?: string | null;
  tab?: string;
}

export function campaignPath(id: string, view: CampaignView = {}): string {
  return withQuery(`/campaigns/${encodeURIComponent(id)}`, { ...view });
}
