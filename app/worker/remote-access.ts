import { InputError } from "../../config/input-error.ts";
import { release } from "../../config/package-files.ts";
import { folderShelf } from "../../storage/datasets.ts";
import { localDepot } from "../../storage/depot.ts";
import type { DepotOptions } from "../../web/depot/routes.ts";
import type { Hub } from "../hub/open-hub.ts";

const shortestToken = 24;

/** Takes the token out of the variables, so that no program that this process starts can be given it. */
export function takeWorkerToken(env: NodeJS.ProcessEnv): string | null {
  const token = env.KAPSO_WORKER_TOKEN?.trim().replace(/^(["'])(.*)\1$/, "$2") || null;
  delete env.KAPSO_WORKER_TOKEN;
  if (token === null || token.length >= shortestToken) return token;
  throw new InputError(
    `KAPSO_WORKER_TOKEN: it opens every campaign's secrets, so it needs at least ${shortestToken} characters. ` +
      "Make one with: openssl rand -hex 24",
  );
}

/** The hub's side. Null, with no token, leaves the routes off. */
export function accessForWorkers(env: NodeJS.ProcessEnv, opened: () => Hub | undefined): DepotOptions | null {
  const token = takeWorkerToken(env);
  const hub: DepotOptions["hub"] = () => {
    const context = opened()?.context;
    if (!context) return null;
    const { campaigns, settings } = context;
    const depot = localDepot(campaigns.get, settings);
    return { depot, settings, shelf: async (campaign) => folderShelf(await depot.remote(campaign)) };
  };
  return token === null ? null : { token, version: release(), hub };
}
