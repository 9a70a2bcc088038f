import { InputError } from "../../../config/input-error.ts";
import type { Campaign } from "../../../src/campaign/campaign.ts";
import { listedItems } from "../../../src/inbox/waiting.ts";
import { may } from "../../../src/people/rights.ts";
import { isoTime } from "../../../src/record/item-json.ts";
import { solutionJson } from "../../../src/record/solution-json.ts";
import { statusJson } from "../../../src/record/status.ts";
import type { Visit } from "../../desk.ts";
import type { Job, JobRow, Jobs } from "../shapes.ts";
import { jobActions } from "./actions.ts";
import { itemViewer } from "./item.ts";

export interface Page {
  cursor?: string;
  limit: number;
}

export function jobRow(campaign: Campaign): JobRow {
  const { requests: _requests, ...status } = statusJson(campaign);
  return {
    ...status,
    id: campaign.id,
    project: campaign.project,
    direction: campaign.brief.direction,
    open_items: listedItems(campaign).length,
    created_at: isoTime(campaign.createdAt),
  };
}

export async function jobView(visit: Visit, campaign: Campaign): Promise<Job> {
  const view = await itemViewer(visit);
  return {
    status: jobRow(campaign),
    solution: campaign.stop ? solutionJson(campaign) : null,
    items: listedItems(campaign).map((item) => view(campaign, item)),
    actions: jobActions(visit, campaign),
  };
}

export async function jobsPage(visit: Visit, { cursor, limit }: Page): Promise<Jobs> {
  const jobs: JobRow[] = [];
  for await (const campaign of campaignsFrom(visit, cursor)) {
    if (jobs.length === limit) return { jobs, next_cursor: campaign.id };
    jobs.push(jobRow(campaign));
  }
  return { jobs, next_cursor: null };
}

/** The campaigns that the person may see, from the latest or from a given one, back in time. */
export async function* campaignsFrom(visit: Visit, first: string | undefined): AsyncGenerator<Campaign> {
  const { log, campaigns, settings, caller } = visit;
  const ids = await log.list("all", 0, Number.MAX_SAFE_INTEGER);
  const start = first ? ids.indexOf(first) : 0;
  if (start < 0) throw new InputError("cursor: no page begins there. Pass an answer's `next_cursor`, or leave it out.");
  for (const id of ids.slice(start)) {
    const campaign = await campaigns.get(id);
    if (may(settings(), caller, "read", campaign)) yield campaign;
  }
}
