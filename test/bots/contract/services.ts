import type { ChatWorld } from "../../stand-ins/chat-world.ts";
import { startSlack } from "../../stand-ins/slack/slack.ts";

export interface Service {
  name: string;
  start(): Promise<ChatWorld>;
}

/** Every story in this folder runs on each of these. */
export const services: Service[] = [{ name: "Slack", start: () => startSlack({ mode: "socket" }) }];
