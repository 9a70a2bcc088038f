import { FileVariables } from "../../config/files/env-references.ts";
import type { Depot } from "../../src/service/ports.ts";
import { copyFromShelf } from "../../storage/datasets.ts";
import { gitLine } from "../../workers/remote/git-line.ts";
import { awayOn, type HubLine } from "../../workers/remote/hub-line.ts";
import type { HubSettings } from "../../workers/remote/hub-settings.ts";
import { hubShelf } from "../../workers/remote/hub-shelf.ts";

/** The depot for a worker that shares no disk with the hub. */
export function remoteDepot(hub: HubLine, settings: HubSettings, hostEnv: NodeJS.ProcessEnv): Depot {
  return {
    remote: async (campaign) => `${hub.url}/${campaign}/git`,
    line: gitLine(hub, hostEnv),

    async env(campaign) {
      // Every run starts here, and must not start under a policy that the operator has since changed.
      await settings.refresh();
      return hub.patiently(async () =>
        FileVariables.parse(await (await hub.ask(`/${campaign}/env`)).json().catch(awayOn)),
      );
    },

    copyDatasets: (campaign, clone) => copyFromShelf(hubShelf(hub, campaign), clone),
  };
}
