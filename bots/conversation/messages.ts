import { messageKey } from "../../src/chat/posts.ts";
import { readReply } from "../../src/reading/reply.ts";
import { Refused } from "../../src/service/refused.ts";
import { action } from "../cards/actions.ts";
import { saying } from "../cards/plain.ts";
import type { Heard } from "./chat.ts";
import { callerFor, type Desk, rememberMs } from "./desk.ts";
import { itemAnswered, type Recognised, rootOf } from "./recognise.ts";
import { tellRefusal, whisper } from "./whisper.ts";

/** A message in one of the bot's threads. It is stored, or refused for good, before this returns. */
export async function hearMessage(desk: Desk, message: Heard): Promise<void> {
  const root = await rootOf(desk, message);
  if (root) await refusalsTold(desk, root, message, consider(desk, root, message, "sent"));
}

export async function hearEdit(desk: Desk, message: Heard & { editedAt: number }): Promise<void> {
  const root = await rootOf(desk, message);
  if (!root) return;
  const origin = messageKey(desk.chat.service, message);
  const attempt = `edited-${message.editedAt}`;
  const edit = { type: "Edit", origin, text: message.text } as const;
  // A message that was no reply as first written, such as "looking", may be one now.
  const work = root.campaign.messages.some((known) => known.origin === origin)
    ? desk.service.act(callerFor(desk, message.user), root.campaign.id, edit, `${origin}/${attempt}`)
    : consider(desk, root, message, attempt);
  await refusalsTold(desk, root, message, work);
}

/** Passes a message to the agent, whatever it looks like. */
export async function passOn(desk: Desk, root: Recognised, message: Heard, attempt: string): Promise<void> {
  const item = await itemAnswered(desk, root, message);
  if (!item) return;
  const origin = messageKey(desk.chat.service, message);
  await desk.service.act(
    callerFor(desk, message.user),
    root.campaign.id,
    {
      type: "Reply",
      item: item.number,
      text: message.text,
      decline: false,
      ifSettled: "add",
      origin,
      allowSecret: false,
    },
    `${origin}/${attempt}`,
  );
}

async function consider(desk: Desk, root: Recognised, message: Heard, attempt: string): Promise<void> {
  if (root.kind !== "headline" || (message.addressesOther && !message.mentionsBot)) return;
  if (readReply(message.text) !== "holding") return passOn(desk, root, message, attempt);

  await desk.service.campaign(callerFor(desk, message.user), root.campaign.id, "answer");
  if ((await itemAnswered(desk, root, message))?.state !== "open") return;
  if (!(await desk.once(`holding/${messageKey(desk.chat.service, message)}`, rememberMs))) return;
  const button = { label: "Send anyway", action: action("send-anyway", message.thread ?? "", message.id) };
  await whisper(desk, message, saying("That reads like you are still on it, so the request stays open.", [button]));
}

async function refusalsTold(desk: Desk, root: Recognised, message: Heard, work: Promise<unknown>): Promise<void> {
  await work.catch((error: unknown) => {
    if (!(error instanceof Refused)) throw error;
    return tellRefusal(desk, root.campaign.id, message, error);
  });
}
