import { InputError } from "../../lib/errors/input-error.ts";
import { release } from "../../lib/package-files.ts";
import { folderDatasets } from "../../storage/datasets.ts";
import { localResources } from "../../storage/run-resources.ts";
import type { ResourceOptions } from "../../web/run-resources/routes.ts";
import type { Hub } from "./open-hub.ts";

const minTokenLength = 24;

/** Takes the token out of the variables, so that no program that this process starts can be given it. */
export function takeWorkerToken(env: NodeJS.ProcessEnv): string | null {
  const token = env.KAPSO_WORKER_TOKEN?.trim().replace(/^(["'])(.*)\1$/, "$2") || null;
  delete env.KAPSO_WORKER_TOKEN;
  if (token === null || token.length >= minTokenLength) return token;
  throw new InputError(
    `KAPSO_WORKER_TOKEN: it opens every campaign's secrets, so it needs at least ${minTokenLength} characters. ` +
      "Make one with: openssl rand -hex 24",
  );
}

/** What the hub serves to remote workers. With no token it is null, and those routes are off. */
export function accessForWorkers(env: NodeJS.ProcessEnv, opened: () => Hub | undefined): ResourceOptions | null {
  const token = takeWorkerToken(env);
  const hub: ResourceOptions["hub"] = () => {
    const context = opened()?.context;
    if (!context) return null;
    const { campaigns, settings } = context;
    const resources = localResources(campaigns.get, settings);
    return { resources, settings, store: async (campaign) => folderDatasets(await resources.remote(campaign)) };
  };
  return token === null ? null : { token, version: release(), hub };
}
