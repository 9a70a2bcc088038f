import type { Campaign } from "../../src/campaign/campaign.ts";
import { messageKey } from "../../src/chat/posts.ts";
import { type Item, takesReply } from "../../src/inbox/items.ts";
import { plainReply } from "../../src/inbox/replies.ts";
import { type Emoji, readEmoji, saysYes } from "../../src/reading/reply.ts";
import { Refused } from "../../src/service/refused.ts";
import { confirmDecline } from "../cards/item-forms.ts";
import { noticesIn } from "../cards/showings.ts";
import type { MessageRef, Place } from "./chat.ts";
import { callerFor, type Desk, meet, rememberMs } from "./desk.ts";
import { postEphemeral, tellRefusal } from "./ephemeral.ts";
import { recognise } from "./recognise.ts";

interface Reaction {
  message: MessageRef;
  user: string;
  emoji: string;
  /** Found by catch-up, which sees the same reaction on each pass. */
  old?: boolean;
}

/** A private card vanishes on a reload, so after this long a new ❌ brings a new confirmation. */
const repeatMs = 5000;

/** A reaction binds to its card: an old ✅ says nothing about a request that was made again. None approves anything. */
export async function hearReaction(desk: Desk, reaction: Reaction): Promise<void> {
  const { message, user } = reaction;
  const meaning = readEmoji(reaction.emoji);
  const agrees = saysYes(/^[\w+]/.test(reaction.emoji) ? `:${reaction.emoji}:` : reaction.emoji);
  if (!meaning && !agrees) return;
  const card = await recognise(desk, message);
  if (card?.kind !== "item" && card?.kind !== "headline") return;
  const { campaign } = card;
  const item = campaign.items[card.number - 1];
  if (!item) return;

  await meet(desk, user);
  const to = { channel: message.channel, thread: campaign.chat.posts[`item/${item.number}`]?.thread ?? null, user };
  const items = item.kind === "notice" ? noticesIn(campaign, item.number) : [item];
  try {
    if (agrees && isDraftToAccept(item)) {
      const delivery = `${messageKey(desk.chat.service, message)}/${user}/accept/${item.number}`;
      await desk.service.act(
        callerFor(desk, user),
        campaign.id,
        { ...plainReply(item.number, "done"), text: "Accept" },
        delivery,
      );
    } else if (meaning) {
      for (const each of items) await react(desk, campaign, each, meaning, reaction, to);
    }
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    await tellRefusal(desk, campaign.id, to, error);
  }
}

/** For a card that was up while the bot was not listening for it. */
export async function hearReactionsOn(desk: Desk, message: MessageRef): Promise<void> {
  for (const reaction of await desk.chat.reactionsOn(message)) {
    await hearReaction(desk, { ...reaction, message, old: true });
  }
}

function isDraftToAccept(item: Item): boolean {
  return item.kind === "question" && item.aboutEvaluator === true && item.session === null && item.options.length > 0;
}

async function react(
  desk: Desk,
  { id }: Campaign,
  item: Item,
  meaning: Emoji,
  { message, user, old }: Reaction,
  to: Place & { user: string },
): Promise<unknown> {
  const { service } = desk;
  const { number, kind, state } = item;
  const caller = callerFor(desk, user);
  const delivery = `${messageKey(desk.chat.service, message)}/${user}/${meaning}/${number}`;

  if (meaning === "eyes") return service.markRead(caller, id, number);
  if (meaning === "check" && kind === "notice") {
    return state === "open" && service.act(caller, id, { type: "Acknowledge", item: number }, delivery);
  }
  if (meaning === "check") return takesReply(item) && service.act(caller, id, plainReply(number, "done"), delivery);
  if (!takesReply(item) || state !== "open") return;

  // Refuses someone who may not answer.
  await service.campaign(caller, id, "answer");
  const isFirst = await desk.values.once(delivery, rememberMs);
  const isNews = (await desk.values.once(`${delivery}/lately`, repeatMs)) && (isFirst || !old);
  return isNews && postEphemeral(desk, to, confirmDecline(item, { campaign: id, number, place: "" }));
}
