import type { Environment } from "../../config/environment.ts";
import type { Settings } from "../../config/settings.ts";
import type { Caller } from "../../src/people/rights.ts";
import { takeIssues } from "../../src/service/labelled-issues.ts";
import { openPullRequests } from "../../src/service/pull-requests.ts";
import { openTokens } from "../../src/service/tokens.ts";
import { readTranscript } from "../../storage/git/transcripts.ts";
import { openGitHubClient } from "../../storage/github/client.ts";
import type { Desk } from "../../web/desk.ts";
import type { Hub } from "./open-hub.ts";

export function webDesk({ context, service, store, chores }: Hub, environment: Environment): Desk {
  const { events, inboxIndex, campaigns, settings, now } = context;
  const forge = openGitHubClient(environment);
  return {
    events,
    inboxIndex,
    campaigns,
    settings,
    now,
    service,
    tokens: openTokens(context, store.passes),
    pullRequests: openPullRequests(context, service, forge),
    takeIssue: takeIssues(context, service, forge),
    queueStats: () => store.queueStats(labelsIn(settings())),
    queues: () => store.queues(labelsIn(settings())),
    transcript: ({ folder }, commit) => readTranscript(folder, commit),
    record: chores.record,
  };
}

function labelsIn({ labels, projects }: Settings): string[] {
  return [...new Set([...labels, ...projects.flatMap(({ requires }) => requires ?? [])])];
}

/** The code is in the fragment, which no server, proxy or link preview is sent. */
export async function consoleLink({ tokens }: Desk, url: string, caller: Caller): Promise<string> {
  return `${url}/#code=${await tokens.linkCode(caller)}`;
}
