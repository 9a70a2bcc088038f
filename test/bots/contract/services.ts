import type { ChatWorld } from "../../stand-ins/chat-world.ts";
import { startSlack } from "../../stand-ins/slack/slack.ts";

export interface Service {
  name: string;
  start(): Promise<ChatWorld>;
  /** Its client offers the commands and flags, and sends no others. */
  hasTypedOptions?: boolean;
}

/** Every story in this folder runs on each of these. */
export const services: Service[] = [{ name: "Slack", start: () => startSlack({ mode: "socket" }) }];
