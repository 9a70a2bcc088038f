import type { App } from "@slack/bolt";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { z } from "zod";
import type { Listener } from "../../conversation/chat.ts";
import type { Api } from "../api.ts";
import { Message, millisecondsOf, Timestamp } from "../messages.ts";
import type { Identity } from "../tokens.ts";
import { heard } from "./heard.ts";

const Event = z.union([
  z.object({
    type: z.literal("message"),
    subtype: z.literal("message_changed"),
    channel: z.string(),
    ts: Timestamp,
    message: Message,
    previous_message: z.object({ text: z.string() }).optional(),
  }),
  Message.extend({ type: z.enum(["message", "app_mention"]), channel: z.string() }),
  z.object({
    type: z.literal("reaction_added"),
    user: z.string(),
    reaction: z.string(),
    item_user: z.string().optional(),
    item: z.object({ type: z.literal("message"), channel: z.string(), ts: Timestamp }),
  }),
]);

const UserInfo = z.object({ user: z.object({ is_bot: z.boolean() }) });

/** Passes people's messages, edits and reactions to the listener. */
export function hearEvents(app: App, listener: Listener, api: Api, self: Identity, log: Logger): void {
  const isBot = botSpotter(api);
  acknowledgeEventsLast(app);

  app.event(/^(message|app_mention|reaction_added)$/, async ({ event: payload }) => {
    const event = Event.safeParse(payload).data;
    // Another delivery would be no easier to read, so this one is acknowledged.
    if (!event) return log.warn(`Slack sent a ${payload.type} event that Kapso cannot read`);

    if (event.type === "reaction_added") {
      const { user, reaction: emoji, item, item_user: author = self.user_id } = event;
      if (author !== self.user_id || user === self.user_id || (await isBot(user))) return;
      return listener.reaction({ message: { channel: item.channel, thread: null, id: item.ts }, user, emoji });
    }

    if ("message" in event) {
      // A link's preview or a new reply also changes a message.
      if (!event.message.edited || event.message.text === event.previous_message?.text) return;
      const message = heard(event.channel, event.message, self);
      // The message's own `edited.ts` counts whole seconds only.
      if (message) await listener.edit({ ...message, editedAt: millisecondsOf(event.ts) });
      return;
    }

    // Editing a message that mentions the bot mentions it again. That is heard above, as an edit.
    const message = event.edited ? null : heard(event.channel, event, self);
    if (message) await listener.message(message);
  });
}

/** Bolt acknowledges an event before its listeners run. Held back, a reply that was not stored is delivered again. */
function acknowledgeEventsLast(app: App): void {
  const process = app.processEvent.bind(app);
  app.processEvent = async (delivery) => {
    if (delivery.body.type !== "event_callback") return process(delivery);
    await process({ ...delivery, ack: async () => {} });
    await delivery.ack();
  };
}

/** A reaction does not say whether a bot made it. In doubt it is passed on: only listed people can act anyway. */
function botSpotter(api: Api): (user: string) => Promise<boolean> {
  const known = new LRUCache<string, boolean>({
    max: 1000,
    fetchMethod: (user) => api.call(async (client) => UserInfo.parse(await client.users.info({ user })).user.is_bot),
  });
  return (user) => known.forceFetch(user).catch(() => false);
}
