import { readEnvironment } from "../../config/environment.ts";
import { loadSettings } from "../../config/load-settings.ts";
import { deploymentsOf } from "../hub/deployments.ts";
import type { Variables } from "./options.ts";

/** A delivered commit, running. */
export interface Deployment {
  url: string;
  /** Calls it: a GET, or with an input a POST of that as JSON. Gives the JSON that it answers, or else the text. */
  run(input?: unknown, options?: { path?: string }): Promise<unknown>;
  health(): Promise<boolean>;
  stop(): Promise<void>;
}

export function deploymentAt(url: string, campaign: string, env: Variables): Deployment {
  const environment = readEnvironment(env);
  const deployments = deploymentsOf(environment, loadSettings(environment), env);
  return {
    url,
    async run(input, { path = "/" } = {}) {
      const posting = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(input) };
      const response = await fetch(new URL(path, url), input === undefined ? {} : posting);
      if (!response.ok) {
        throw new Error(`${campaign} answered ${response.status}: ${(await response.text()).slice(0, 500)}`);
      }
      return response.headers.get("content-type")?.includes("json") ? response.json() : response.text();
    },
    health: async () => (await deployments.status(campaign))?.healthy ?? false,
    async stop() {
      await deployments.stop(campaign);
    },
  };
}
