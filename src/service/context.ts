import type { ChatService, Settings } from "../../config/settings.ts";
import type { Campaigns } from "./campaigns.ts";
import type { Folders, Log } from "./ports.ts";

/** What the service works with. */
export interface Context {
  campaigns: Campaigns;
  log: Log;
  folders: Folders;
  /** The config as it is now. */
  settings(): Settings;
  /** The chat services that this hub is connected to. */
  chats: ChatService[];
  confined: boolean;
  now(): number;
}
