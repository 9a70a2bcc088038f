import type { Campaign } from "../model/campaign.ts";
import type { QueueStats } from "../ports/queue-stats.ts";
import type { Caller } from "../rules/policy/rights.ts";
import type { Context } from "./context.ts";
import type { LabelledIssue } from "./labelled-issues.ts";
import type { PullRequests } from "./pull-requests.ts";
import type { Service } from "./service.ts";
import type { Tokens } from "./tokens.ts";

/** What the web's doors work with. */
export interface ApiContext extends Pick<Context, "events" | "inboxIndex" | "campaigns" | "settings" | "now"> {
  service: Service;
  tokens: Tokens;
  pullRequests: PullRequests;
  takeIssue(issue: LabelledIssue): Promise<string>;
  queueStats(): Promise<QueueStats[]>;
  transcript(campaign: Campaign, commit: string): Promise<string>;
  /** Returns once the campaign's folder has caught up with its log. */
  record(campaign: string): Promise<unknown>;
}

export interface RequestContext extends ApiContext {
  caller: Caller;
}
