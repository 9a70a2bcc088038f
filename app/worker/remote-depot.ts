import { FileVariables } from "../../config/files/env-references.ts";
import type { Depot } from "../../src/service/ports.ts";
import { copyFromShelf } from "../../storage/datasets.ts";
import { gitTransport } from "../../workers/remote/git-transport.ts";
import { type HubClient, throwUnavailable } from "../../workers/remote/hub-client.ts";
import { hubDatasets } from "../../workers/remote/hub-datasets.ts";
import type { HubSettings } from "../../workers/remote/hub-settings.ts";

/** The depot for a worker that shares no disk with the hub. */
export function remoteDepot(hub: HubClient, settings: HubSettings, hostEnv: NodeJS.ProcessEnv): Depot {
  return {
    remote: async (campaign) => `${hub.url}/${campaign}/git`,
    line: gitTransport(hub, hostEnv),

    async env(campaign) {
      // Every run starts here, and must not start under a policy that the operator has since changed.
      await settings.refresh();
      return hub.retrying(async () =>
        FileVariables.parse(await (await hub.request(`/${campaign}/env`)).json().catch(throwUnavailable)),
      );
    },

    copyDatasets: (campaign, clone) => copyFromShelf(hubDatasets(hub, campaign), clone),
  };
}
