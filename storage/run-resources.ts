import { existsSync } from "node:fs";
import { join } from "node:path";
import { expandsEnv, type Settings } from "../config/settings.ts";
import { FaultError } from "../lib/errors/fault.ts";
import type { Campaign } from "../src/model/campaign.ts";
import type { RunResources } from "../src/ports/run-resources.ts";
import { granted } from "../src/rules/approvals/access.ts";
import { recordFile } from "../src/views/places.ts";
import { copyDatasets } from "./datasets.ts";
import { readEnvFiles } from "./env-files.ts";

/** The run resources for a worker on the hub's own machine. */
export function localResources(
  campaignOf: (campaign: string) => Promise<Campaign>,
  settings: () => Settings,
): RunResources {
  return {
    async remote(campaign) {
      const { folder } = await campaignOf(campaign);
      if (existsSync(join(folder, ".git"))) return folder;
      throw new FaultError({ kind: "other", cause: `The campaign's folder ${folder} is gone.`, fix: "Put it back." });
    },

    async env(id) {
      const campaign = await campaignOf(id);
      const grants = granted(settings(), campaign).map(({ envFile }) => envFile);
      const files = [campaign.envFile, ...grants, recordFile(campaign.folder, "env")].filter((file) => file !== null);
      return readEnvFiles(files, expandsEnv(settings(), campaign.project));
    },

    copyDatasets: async (campaign, clone) => copyDatasets((await campaignOf(campaign)).folder, clone),
  };
}
