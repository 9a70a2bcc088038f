import type { Campaign } from "../../../src/campaign/campaign.ts";
import { listedItems } from "../../../src/inbox/waiting.ts";
import { solutionJson } from "../../../src/record/solution-json.ts";
import type { Visit } from "../../desk.ts";
import type { Job, JobRow, Jobs } from "../shapes.ts";
import { jobActions } from "./actions.ts";
import { itemViewer } from "./item.ts";
import { jobRow } from "./job-row.ts";
import { scan } from "./scan.ts";

export interface Page {
  cursor?: string;
  limit: number;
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

export async function jobsPage(visit: Visit, { cursor, limit }: Page, index: "all" | "live" = "all"): Promise<Jobs> {
  const { campaigns, beyond } = await scan(visit, index, cursor);
  const jobs: JobRow[] = [];
  for await (const { id, row } of campaigns) {
    if (jobs.length === limit) return { jobs, next_cursor: id };
    jobs.push(row);
  }
  return { jobs, next_cursor: beyond };
}
