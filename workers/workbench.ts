import type { Logger } from "pino";
import type { Settings } from "../config/settings.ts";
import type { Campaigns } from "../src/service/campaigns.ts";
import type { Depot } from "../src/service/ports.ts";
import type { Workspaces } from "./clones/workspace.ts";
import type { Floor } from "./floor.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import type { ToolServer } from "./tools/tool-server.ts";

/** What a worker's jobs work with. */
export interface Workbench {
  campaigns: Campaigns;
  depot: Depot;
  workspaces: Workspaces;
  sandbox: Sandbox;
  tools: ToolServer;
  floor: Floor;
  /** The config as it is now. */
  settings(): Settings;
  /** The worker's own variables. */
  hostEnv: NodeJS.ProcessEnv;
  log: Logger;
}
