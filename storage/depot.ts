import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Launch } from "../src/campaign/launch.ts";
import { FaultError } from "../src/campaign/runs.ts";
import { recordFile } from "../src/record/places.ts";
import type { Depot } from "../src/service/ports.ts";
import { copyDatasets } from "./datasets.ts";
import { readEnvFile } from "./env-files.ts";

/** The depot for a worker on the hub's own machine. */
export function localDepot(launchOf: (campaign: string) => Promise<Launch>): Depot {
  return {
    async remote(campaign) {
      const { folder } = await launchOf(campaign);
      if (existsSync(join(folder, ".git"))) return folder;
      throw new FaultError({ kind: "other", cause: `The campaign's folder ${folder} is gone.`, fix: "Put it back." });
    },

    async env(campaign) {
      const { folder, envFile } = await launchOf(campaign);
      return { ...(envFile ? await readEnvFile(envFile) : {}), ...(await readEnvFile(recordFile(folder, "env"))) };
    },

    copyDatasets: async (campaign, clone) => copyDatasets((await launchOf(campaign)).folder, clone),
  };
}
