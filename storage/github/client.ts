import { join } from "node:path";
import type { Environment } from "../../config/environment.ts";
import type { GitHubClient } from "../../src/ports/git-host.ts";
import { githubApi } from "./api.ts";
import { destinationOf } from "./destination.ts";
import { pushChange } from "./push.ts";

export function openGitHubClient({ home, github }: Pick<Environment, "home" | "github">): GitHubClient {
  return {
    push: async (campaign, change) =>
      pushChange(campaign, change, await destinationOf(campaign.source.repo, github), join(home, "sources")),
    repositoryOf: async (repo) => (await destinationOf(repo, github).catch(() => null))?.repository ?? null,
    github: github.token === null ? null : githubApi(github.token, github.apiUrl),
  };
}
