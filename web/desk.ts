import type { Queue } from "bullmq";
import type { Campaign } from "../src/campaign/campaign.ts";
import type { Caller } from "../src/people/rights.ts";
import type { QueueStats } from "../src/ports/queue-stats.ts";
import type { Context } from "../src/service/context.ts";
import type { LabelledIssue } from "../src/service/labelled-issues.ts";
import type { PullRequests } from "../src/service/pull-requests.ts";
import type { Service } from "../src/service/service.ts";
import type { Tokens } from "../src/service/tokens.ts";

/** What the web's doors work with. */
export interface Desk extends Pick<Context, "events" | "inboxIndex" | "campaigns" | "settings" | "now"> {
  service: Service;
  tokens: Tokens;
  pullRequests: PullRequests;
  takeIssue(issue: LabelledIssue): Promise<string>;
  queueStats(): Promise<QueueStats[]>;
  /** BullMQ's own, for Bull Board, with those of each label in the config. */
  queues(): Queue[];
  transcript(campaign: Campaign, commit: string): Promise<string>;
  /** Returns once the campaign's folder has caught up with its log. */
  record(campaign: string): Promise<unknown>;
}

export interface Visit extends Desk {
  caller: Caller;
}
