import { z } from "zod";
import type { MessageRef } from "../../conversation/chat.ts";
import { posted, Timestamp } from "../client/messages.ts";
import type { Origin } from "./respond.ts";

const Pressed = z.object({
  trigger_id: z.string(),
  user: z.object({ id: z.string() }),
  actions: z.tuple([z.object({ action_id: z.string() })]),
});

export const Press = z.union([
  Pressed.extend({ view: z.object({ type: z.literal("home"), private_metadata: z.string() }) }),
  Pressed.extend({
    container: z.object({
      channel_id: z.string(),
      message_ts: Timestamp,
      thread_ts: Timestamp.optional(),
      is_ephemeral: z.boolean().default(false),
    }),
    message: z.object({ thread_ts: Timestamp.optional() }).optional(),
    response_url: z.url(),
  }),
]);

/** Where the button was. An ephemeral message or the Home tab has no message reference. */
export function locate(press: z.infer<typeof Press>): { origin: Origin; message: MessageRef | null } {
  if ("view" in press) {
    return { origin: { on: "home", place: { channel: press.view.private_metadata, thread: null } }, message: null };
  }
  const { container, response_url: responseUrl } = press;
  const thread_ts = container.thread_ts ?? press.message?.thread_ts;
  const { channel, thread, id } = posted(container.channel_id, { ts: container.message_ts, thread_ts });
  return {
    origin: { on: container.is_ephemeral ? "private card" : "channel", place: { channel, thread }, responseUrl },
    message: container.is_ephemeral ? null : { channel, thread, id },
  };
}
