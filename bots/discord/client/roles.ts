import { ChannelType, RESTJSONErrorCodes as Code, Routes } from "discord.js";
import { z } from "zod";
import { type Api, Channel, Roles } from "./api.ts";
import { nullOn } from "./errors.ts";
import { grantedIn, missingPermissions } from "./permissions.ts";

const Member = z.object({ roles: z.array(z.string()) });
const Servers = z.array(z.object({ id: z.string() }));
const takesThreads = [ChannelType.GuildText, ChannelType.GuildAnnouncement];

/** A role's id does not name its server, and a direct message has none, so each of the bot's servers is asked. */
export async function rolesOf(api: Api, user: string, wanted: string[]): Promise<string[]> {
  const held: string[] = [];
  for (const { id } of Servers.parse(await api.rest.get(Routes.userGuilds()))) {
    held.push(...((await rolesIn(api, id, user).catch(nullOn(Code.UnknownMember, Code.UnknownUser))) ?? []));
  }
  return wanted.filter((role) => held.includes(role));
}

/** Why the bot cannot work in a channel. Not cached, since someone may just have granted what was missing. */
export async function whyCannotPost(api: Api, id: string): Promise<string | null> {
  const { rest, self } = api;
  const found = await rest.get(Routes.channel(id)).catch(nullOn(Code.UnknownChannel, Code.MissingAccess));
  if (!found) return "it does not exist, or the bot lacks View Channel";
  const { type, guild_id: guild, permission_overwrites } = Channel.parse(found);
  if (!guild || !takesThreads.includes(type)) return "it is not a server's text channel";

  const { user } = await self();
  const held = await rolesIn(api, guild, user.id);
  const roles = Roles.parse(await rest.get(Routes.guildRoles(guild))).filter((role) => held.includes(role.id));
  const missing = missingPermissions(grantedIn(permission_overwrites, { everyone: guild, user: user.id, roles }));
  return missing && `it lacks ${missing}`;
}

/** Every member has @everyone, whose id is the server's own. */
async function rolesIn({ rest }: Api, guild: string, user: string): Promise<string[]> {
  return [guild, ...Member.parse(await rest.get(Routes.guildMember(guild, user))).roles];
}
