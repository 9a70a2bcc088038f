import { PermissionFlagsBits as Flag } from "discord.js";
import { z } from "zod";

/** Named as a server's settings show them. */
const permissions = new Map([
  [Flag.ViewChannel, "View Channel"],
  [Flag.SendMessages, "Send Messages"],
  [Flag.SendMessagesInThreads, "Send Messages in Threads"],
  [Flag.CreatePublicThreads, "Create Public Threads"],
  [Flag.EmbedLinks, "Embed Links"],
  [Flag.AttachFiles, "Attach Files"],
  [Flag.AddReactions, "Add Reactions"],
  [Flag.ReadMessageHistory, "Read Message History"],
]);

export const requiredPermissions = union([...permissions.keys()]);

export const Bits = z.string().regex(/^\d+$/).transform(BigInt);
export const Overwrite = z.object({ id: z.string(), allow: Bits, deny: Bits });

/** The bot's roles and permissions in one server. */
export interface Membership {
  /** The id of the server, which is also that of its @everyone role. */
  everyone: string;
  user: string;
  /** The roles that it holds, @everyone included. */
  roles: { id: string; permissions: bigint }[];
}

/** What is needed and not granted, in words, or null when nothing is. */
export function missingPermissions(granted: bigint): string | null {
  return granted & Flag.Administrator ? null : permissionNames(requiredPermissions & ~granted) || null;
}

export function permissionNames(bits: bigint): string {
  return [...permissions].flatMap(([flag, name]) => (bits & flag ? [name] : [])).join(", ");
}

/** A channel overrides the roles in three rounds: for everyone, for the bot's other roles together, then for the bot. */
export function grantedIn(overwrites: z.infer<typeof Overwrite>[], { everyone, user, roles }: Membership): bigint {
  const otherRoles = roles.map(({ id }) => id).filter((id) => id !== everyone);
  let granted = union(roles.map((role) => role.permissions));
  for (const ids of [[everyone], otherRoles, [user]]) {
    const round = overwrites.filter(({ id }) => ids.includes(id));
    granted = (granted & ~union(round.map(({ deny }) => deny))) | union(round.map(({ allow }) => allow));
  }
  return granted;
}

function union(sets: bigint[]): bigint {
  return sets.reduce((all, bits) => all | bits, 0n);
}
