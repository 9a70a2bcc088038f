import { type Campaign, itemOf } from "../campaign/campaign.ts";
import { type Decision, type Refusal, record, refuse, unchanged } from "../campaign/decision.ts";
import type { Event } from "../campaign/events.ts";
import type { Actor } from "../people/actor.ts";
import { readReply } from "../reading/reply.ts";
import { looksLikeToken } from "../secrets/looks-like-token.ts";
import type { Item, Message, SettledState } from "./items.ts";
import { receiptFor } from "./receipts.ts";
import { isStranded, repliesTo, replyText } from "./waiting.ts";

export interface Reply {
  type: "Reply";
  item: number;
  text: string;
  /** Whether it says "not available" whatever its words are, as the Decline button does. */
  decline: boolean;
  /** What it does to an item that is settled: thread messages add up, a typed note replaces, a button is too late. */
  ifSettled: "add" | "replace" | "refuse";
  origin: string | null;
  allowSecret: boolean;
}

export type Edit = { type: "Edit"; origin: string; text: string };

const longestReply = 16_000;
const mostReplies = 50;

/** What a button or a reaction says. */
export function plainReply(item: number, meaning: "done" | "declined"): Reply {
  const decline = meaning === "declined";
  const text = decline ? "Not available." : "";
  return { type: "Reply", item, text, decline, ifSettled: "refuse", origin: null, allowSecret: false };
}

export function reply(campaign: Campaign, command: Reply, by: Actor | null): Decision {
  const item = campaign.items[command.item - 1];
  if (!item) return refuse("not_found", `${campaign.id} has no item #${command.item}.`);
  if (command.origin !== null && campaign.messages.some(({ origin }) => origin === command.origin)) return unchanged;
  const unfit = checkText(command.text, command.allowSecret);
  if (unfit) return unfit;

  const received: Event = {
    type: "MessageReceived",
    item: item.number,
    text: command.text,
    origin: command.origin,
    receipt: receiptFor(campaign, item, by),
  };
  if (item.state === "open")
    return record(received, settle(item, command.decline ? "declined" : stateFor(command.text)));
  if (item.state === "closed" || command.ifSettled === "refuse") return alreadySettled(campaign, item);
  if (repliesTo(campaign, item.number).length >= mostReplies) {
    return refuse("too_many", `#${item.number} already has ${mostReplies} replies, which is the limit.`);
  }
  if (command.ifSettled === "add") return record(received);
  return replace(campaign, item, command.text, by) ?? record(received);
}

/** The agent may have acted on a reply that it was handed, so only an unread one can change. */
function replace(campaign: Campaign, item: Item, text: string, by: Actor | null): Decision | null {
  if (replyText(campaign, item.number) === text) return unchanged;
  const [first, ...additions] = repliesTo(campaign, item.number);
  if (!first || [first, ...additions].some(wasHanded)) {
    const who = item.settledBy?.name ?? "Someone";
    return refuse(
      "already_handed_over",
      `${who} already answered #${item.number}, and the agent has been handed that reply, so it cannot be replaced.`,
    );
  }
  // Two people who answer at once are both heard. Another's words are replaced only to mend a broken resume.
  if (first.by.name !== by?.name && !isStranded(campaign, item)) return null;
  return record(
    { type: "MessageRewritten", message: first.number, text },
    ...additions.map(({ number }): Event => ({ type: "MessageRewritten", message: number, text: "" })),
    settle(item, stateFor(text)),
  );
}

/** A person changed their chat message. */
export function editReply(campaign: Campaign, { origin, text }: Edit): Decision {
  const message = campaign.messages.find((candidate) => candidate.origin === origin);
  if (!message) return refuse("not_found", "That message was not a reply.");
  if (message.text === text) return unchanged;
  const unfit = checkText(text, false);
  if (unfit) return unfit;
  if (wasHanded(message)) return record({ type: "EditMissed", message: message.number });

  const rewritten: Event = { type: "MessageRewritten", message: message.number, text };
  const item = message.item === null ? null : itemOf(campaign, message.item);
  const settledIt = item && repliesTo(campaign, item.number)[0]?.number === message.number;
  return settledIt && item.state !== stateFor(text)
    ? record(rewritten, settle(item, stateFor(text)))
    : record(rewritten);
}

function checkText(text: string, allowSecret: boolean): { refusal: Refusal } | null {
  if (text.length > longestReply) {
    return refuse(
      "too_long",
      `A reply can hold ${longestReply} characters and this one has ${text.length}, so it was not kept. ` +
        "Put the long part in a file under the campaign's kapso_datasets/ and name the file in your reply.",
    );
  }
  if (allowSecret || !looksLikeToken(text)) return null;
  return refuse(
    "looks_like_secret",
    "That reply looks like it holds a token, so it was stored nowhere: replies are kept and passed on as plain text. " +
      "Delete it where you typed it and rotate the token. Put the new value in the env file, then reply without it.",
  );
}

function wasHanded(message: Message): boolean {
  return message.handedTo.length > 0;
}

function stateFor(text: string): SettledState {
  return readReply(text) === "unavailable" ? "declined" : "answered";
}

function settle(item: Item, state: SettledState): Event {
  return { type: "ItemSettled", item: item.number, state };
}

function alreadySettled(campaign: Campaign, item: Item): Decision {
  const who = item.settledBy ? ` by ${item.settledBy.name}` : "";
  return refuse("already_settled", `${campaign.id} #${item.number} was already ${item.state}${who}.`);
}
