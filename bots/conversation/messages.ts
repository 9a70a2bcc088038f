import { InputError } from "../../config/input-error.ts";
import { messageKey } from "../../src/chat/posts.ts";
import type { Item } from "../../src/inbox/items.ts";
import { readReply } from "../../src/reading/reply.ts";
import { Refused } from "../../src/service/refused.ts";
import { action } from "../cards/actions.ts";
import { saying } from "../cards/plain.ts";
import type { IncomingMessage, MessageRef } from "./chat.ts";
import { callerFor, type Desk, meet, rememberMs } from "./desk.ts";
import { postEphemeral, tellRefusal } from "./ephemeral.ts";
import { withFilesSaved } from "./files.ts";
import { itemAnswered, type Recognised, rootOf } from "./recognise.ts";

/** A message in one of the bot's threads. It is stored, or refused for good, before this returns. */
export async function hearMessage(desk: Desk, message: IncomingMessage): Promise<void> {
  const root = await rootOf(desk, message);
  if (!root) return;
  await meet(desk, message.user);
  await refusalsTold(desk, root, message, consider(desk, root, message, "sent"));
}

export async function hearEdit(desk: Desk, message: IncomingMessage & { editedAt: number }): Promise<void> {
  const root = await rootOf(desk, message);
  if (!root) return;
  await meet(desk, message.user);
  const origin = messageKey(desk.chat.service, message);
  const attempt = `edited-${message.editedAt}`;
  const stored = root.campaign.messages.find((known) => known.origin === origin);
  const fileLines = message.files.length > 0 ? (stored?.text.split("\n").slice(-message.files.length) ?? []) : [];
  const edit = { type: "Edit", origin, text: [message.text, ...fileLines].filter(Boolean).join("\n") } as const;
  // A message that was no reply as first written, such as "looking", may be one now.
  const work = stored
    ? desk.service.act(callerFor(desk, message.user), root.campaign.id, edit, `${origin}/${attempt}`)
    : consider(desk, root, message, attempt);
  await refusalsTold(desk, root, message, work);
  if (stored) await desk.values.set(`edited/${origin}`, String(message.editedAt));
}

/** An edit that was heard is not heard again: the reply may since have been replaced through another door. */
export async function hearMissedEdit(desk: Desk, ref: MessageRef): Promise<void> {
  const message = await desk.chat.read(ref);
  if (!message?.editedAt) return;
  const lastHeard = Number(await desk.values.get(`edited/${messageKey(desk.chat.service, ref)}`));
  if (message.editedAt > lastHeard) await hearEdit(desk, { ...message, editedAt: message.editedAt });
}

/** Passes a message to the agent, whatever it looks like: as the reply to its thread's item, or on its own. */
export async function passOn(desk: Desk, root: Recognised, message: IncomingMessage, attempt: string): Promise<void> {
  const { id, messages } = root.campaign;
  const origin = messageKey(desk.chat.service, message);
  if (messages.some((known) => known.origin === origin)) return;

  const item = await itemRepliedTo(desk, root, message);
  const said = { text: await withFilesSaved(desk, id, item, message), origin, allowSecret: false };
  const command = item
    ? ({ type: "Reply", item: item.number, decline: false, ifSettled: "add", ...said } as const)
    : ({ type: "Say", item: null, ...said } as const);
  await desk.service.act(callerFor(desk, message.user), id, command, `${origin}/${attempt}`);
}

async function consider(desk: Desk, root: Recognised, message: IncomingMessage, attempt: string): Promise<void> {
  const item = await itemRepliedTo(desk, root, message);
  if (!message.mentionsBot && (!item || message.addressesOther)) return;
  const isHolding = root.kind === "headline" && message.files.length === 0 && readReply(message.text) === "holding";
  await (isHolding ? offerToSend(desk, root, item, message) : passOn(desk, root, message, attempt));
}

/** Words such as "on it" answer nothing, unless their writer insists. */
async function offerToSend(desk: Desk, root: Recognised, item: Item | null, message: IncomingMessage): Promise<void> {
  // Refuses someone who may not answer.
  await desk.service.campaign(callerFor(desk, message.user), root.campaign.id, "answer");
  if (item?.state !== "open") return;
  const isNews = await desk.values.once(`holding/${messageKey(desk.chat.service, message)}`, rememberMs);
  if (!isNews) return;

  const sendAnyway = action("send-anyway", message.channel, message.thread ?? "", message.id);
  const words = `That reads like you are still on it, so the ${item.kind} stays open.`;
  await postEphemeral(desk, message, saying(words, [{ label: "Send anyway", action: sendAnyway }]));
}

async function itemRepliedTo(desk: Desk, root: Recognised, message: IncomingMessage): Promise<Item | null> {
  if (root.kind === "headline") return itemAnswered(desk, root, message);
  const item = root.kind === "item" ? root.campaign.items[root.number - 1] : undefined;
  return item?.kind === "notice" ? item : null;
}

async function refusalsTold(
  desk: Desk,
  root: Recognised,
  message: IncomingMessage,
  work: Promise<unknown>,
): Promise<void> {
  await work.catch(async (error: unknown) => {
    if (error instanceof Refused) return tellRefusal(desk, root.campaign.id, message, error);
    if (!(error instanceof InputError)) throw error;
    const isNews = await desk.values.once(`unfit/${messageKey(desk.chat.service, message)}`, rememberMs);
    if (isNews) await postEphemeral(desk, message, saying(error.message));
  });
}
