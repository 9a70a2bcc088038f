import { InteractionType } from "discord.js";
import { z } from "zod";
import { Channel } from "../client/api.ts";
import { Author, Id, Message } from "../client/messages.ts";
import { Bits } from "../client/permissions.ts";

const common = {
  id: Id,
  token: z.string(),
  application_id: Id,
  channel: Channel,
  guild_id: Id.optional(),
  app_permissions: Bits.optional(),
  message: Message.optional(),
};

const Option = z.object({ name: z.string(), value: z.unknown().optional(), focused: z.boolean().optional() });
const Subcommand = z.object({
  options: z.tuple([z.object({ name: z.string(), options: z.array(Option).default([]) })]),
});
const Input = z.object({ component: z.object({ custom_id: z.string(), value: z.string().nullish() }) });

/** Who it came from: a member in a server, a user in a direct message. */
const Sender = z.union([
  z.object({ member: z.object({ user: Author }) }).transform(({ member }) => ({ sender: member.user.id })),
  z.object({ user: Author }).transform(({ user }) => ({ sender: user.id })),
]);

export const Payload = z
  .discriminatedUnion("type", [
    z.object({ ...common, type: z.literal(InteractionType.ApplicationCommand), data: Subcommand }),
    z.object({ ...common, type: z.literal(InteractionType.ApplicationCommandAutocomplete), data: Subcommand }),
    z.object({
      ...common,
      type: z.literal(InteractionType.MessageComponent),
      data: z.object({ custom_id: z.string() }),
    }),
    z.object({
      ...common,
      type: z.literal(InteractionType.ModalSubmit),
      data: z.object({ custom_id: z.string(), components: z.array(Input) }),
    }),
  ])
  .and(Sender);
export type Payload = z.infer<typeof Payload>;
export type PayloadOf<Type extends InteractionType> = Extract<Payload, { type: Type }>;
