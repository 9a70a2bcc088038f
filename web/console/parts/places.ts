import { withQuery } from "../hub/request.ts";

export interface Within {
  experiment?: number | "baseline" | null;
  session?: string | null;
  tab?: string;
}

export function campaignPath(id: string, within: Within = {}): string {
  return withQuery(`/campaigns/${encodeURIComponent(id)}`, { ...within });
}
