import { ApplicationFlags, Routes } from "discord.js";
import { z } from "zod";
import { InputError } from "../../../lib/errors/input-error.ts";
import { type Api, discordApi, type Identity } from "./api.ts";
import { chatError } from "./errors.ts";
import type { DiscordOptions } from "./options.ts";
import { Bits, missingPermissions, requiredPermissions } from "./permissions.ts";

const Servers = z.array(z.object({ name: z.string(), permissions: Bits }));
const mayReadMessages = ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited;

export const intentMissing =
  "The Discord bot lacks the Message Content intent, so it cannot read replies. " +
  "Switch it on under Privileged Gateway Intents on the application's Bot page.";

/** Checks the token, the intent and the permissions without using up a gateway login, for `kapso doctor`. */
export async function checkDiscord(options: DiscordOptions): Promise<{ found: string } | { problem: string }> {
  const api = discordApi(options);
  try {
    const self = await api.call(api.self);
    checkApplication(self);
    const { names, problem } = await api.call(() => checkServers(api));
    return problem ? { problem } : { found: `@${self.user.username} in ${names.join(", ")}` };
  } catch (error) {
    return { problem: chatError(error).message };
  }
}

export function checkApplication({ application }: Identity): void {
  if (!(application.flags & mayReadMessages)) throw new InputError(intentMissing);
  if (application.interactions_endpoint_url) {
    throw new InputError(
      "Discord sends this application's commands to its Interactions Endpoint URL, where Kapso cannot receive them. " +
        "Clear that field on the application's General Information page.",
    );
  }
}

/** The servers that the bot is in, and the first thing that would keep it from working there. */
export async function checkServers({ rest, self }: Api): Promise<{ names: string[]; problem: string | null }> {
  const servers = Servers.parse(await rest.get(Routes.userGuilds()));
  const link = inviteLink(await self());
  const [problem = null] = servers.flatMap(({ name, permissions }) => {
    const missing = missingPermissions(permissions);
    return missing ? [`In ${name}, the Discord bot lacks ${missing}. Invite it again to grant that: ${link}`] : [];
  });
  const names = servers.map(({ name }) => name);
  return { names, problem: names.length === 0 ? `The Discord bot is in no server yet. Invite it: ${link}` : problem };
}

export function inviteLink({ application }: Identity): string {
  return `https://discord.com/oauth2/authorize?client_id=${application.id}&scope=bot+applications.commands&permissions=${requiredPermissions}`;
}
