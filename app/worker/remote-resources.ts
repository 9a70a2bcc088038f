import { FileVariables } from "../../lib/files/env-references.ts";
import type { RunResources } from "../../src/ports/run-resources.ts";
import { copyDatasetsFrom } from "../../storage/datasets.ts";
import { gitTransport } from "../../workers/remote/git-transport.ts";
import { type HubClient, throwUnavailable } from "../../workers/remote/hub-client.ts";
import { hubDatasets } from "../../workers/remote/hub-datasets.ts";
import type { HubSettings } from "../../workers/remote/hub-settings.ts";

/** The run resources of a worker that shares no disk with the hub. */
export function remoteResources(hub: HubClient, settings: HubSettings, hostEnv: NodeJS.ProcessEnv): RunResources {
  return {
    remote: async (campaign) => `${hub.url}/${campaign}/git`,
    transport: gitTransport(hub, hostEnv),

    async env(campaign) {
      // Every run starts here, and must not start under a policy that the operator has since changed.
      await settings.refresh();
      return hub.retrying(async () =>
        FileVariables.parse(await (await hub.request(`/${campaign}/env`)).json().catch(throwUnavailable)),
      );
    },

    copyDatasets: (campaign, clone) => copyDatasetsFrom(hubDatasets(hub, campaign), clone),
  };
}
