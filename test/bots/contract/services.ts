import type { ChatWorld } from "../../stand-ins/chat-world.ts";
import { startDiscord } from "../../stand-ins/discord/discord.ts";
import { startSlack } from "../../stand-ins/slack/slack.ts";

export interface Service {
  name: string;
  start(): Promise<ChatWorld>;
  /** Its client offers the commands and flags, and sends no others. */
  hasTypedOptions?: boolean;
}

export const slack: Service = { name: "Slack", start: () => startSlack({ mode: "socket" }) };
export const discord: Service = { name: "Discord", start: () => startDiscord(), hasTypedOptions: true };

/** For a story that turns on what the services do differently. */
export const services = [slack, discord];

/** Every story holds on every service. To save time, one about the conversation alone runs on one, unless EVERY_SERVICE is set. */
export const usually = (service: Service) => (process.env.EVERY_SERVICE ? services : [service]);
