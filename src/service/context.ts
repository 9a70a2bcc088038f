import type { ChatService, Settings } from "../../config/settings.ts";
import type { Folders } from "../ports/folders.ts";
import type { Stores } from "../ports/stores.ts";
import type { Campaigns } from "./campaigns.ts";

export interface Context extends Stores {
  campaigns: Campaigns;
  folders: Folders;
  /** The config as it is now. */
  settings(): Settings;
  /** The chat services that this hub is connected to. */
  chats: ChatService[];
  confined: boolean;
  now(): number;
}
