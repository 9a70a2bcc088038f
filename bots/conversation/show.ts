import { createHash } from "node:crypto";
import type { Campaign } from "../../src/model/campaign.ts";
import { type ChatEvent, markerFor, type Post } from "../../src/model/posts.ts";
import type { ConfirmLock } from "../../src/ports/stores.ts";
import { blockingItems } from "../../src/rules/inbox/waiting.ts";
import { whoAnswersFor } from "../../src/rules/policy/rights.ts";
import { accepted } from "../../src/service/refused.ts";
import { audienceOf } from "../cards/audience.ts";
import type { Card } from "../cards/card.ts";
import { type PlacedCard, placedCards, placedRoot } from "../cards/placed-cards.ts";
import { asPosted, saying } from "../cards/plain.ts";
import { type BotContext, linkToCard, rememberMs } from "./bot-context.ts";
import { ChatError, type Place } from "./chat.ts";
import { decorate } from "./decorate.ts";
import { onReactionsTo } from "./reactions.ts";

/** Our clock says when a post began, and the service's when it landed. */
const clockSlackMs = 5 * 60_000;

/** One delivery's view of a campaign's posts. Each step is in the log before the next is taken. */
interface Board {
  bot: BotContext;
  id: string;
  campaign: Campaign;
  channel: string;
  chat: Campaign["chat"];
  confirmLock: ConfirmLock;
}

/** Makes the chat show a campaign as it now stands: post what is absent, edit what differs. */
export async function show(bot: BotContext, id: string, confirmLock: ConfirmLock): Promise<void> {
  const campaign = await bot.campaigns.get(id);
  const { home, chat } = campaign;
  if (!home || chat.shownAt >= chat.changedAt) return;

  const board: Board = { bot, id, campaign, channel: home.channel, chat, confirmLock };
  try {
    await showOne(board, placedRoot(campaign));
    const link = await linkToCard(bot, { home, chat: board.chat });
    const audience = audienceOf(bot.settings(), campaign, home.service, link);
    for (const placed of placedCards(campaign, audience)) await showOne(board, placed);
  } catch (error) {
    if (!isChatError(error, "channel_gone")) throw error;
    await tellDirectly(bot, campaign, whoAnswersFor(bot.settings(), campaign.owner, home.service));
  }
  await note(board, { type: "ChatCaughtUp", upTo: chat.changedAt });
}

async function showOne(board: Board, placed: PlacedCard): Promise<void> {
  const { bot, id } = board;
  const { key, under } = placed;
  const card = asPosted(placed.card, bot.chat.fits);
  const digest = createHash("sha256").update(JSON.stringify(card)).digest("base64url").slice(0, 12);
  const thread = under === null ? null : board.chat.posts[under]?.id;
  const known = board.chat.posts[key];
  // A needed card whose root was posted anew has to follow it there.
  const post = known && placed.vital && known.thread !== thread ? undefined : known;
  if (thread === undefined || post?.digest === digest) return;
  const givenUp = `thread-gone/${id}/${key}/${thread}`;
  if (!post && board.chat.begun[key] !== undefined && (await bot.values.get(givenUp))) return;

  try {
    const landed = await (post
      ? edit(board, key, card, post)
      : postOnce(board, key, card, { channel: board.channel, thread }));
    if (!post?.digest) await board.confirmLock();
    await decorate(bot, board.campaign, placed, landed, !post?.digest);
  } catch (error) {
    const lost = cardLost(error, placed);
    if (lost === null) throw error;
    if (placed.vital) {
      await note(board, { type: "PostLost", card: lost });
      throw new ChatError("uncertain", `${id}'s ${lost} was deleted, and is posted again`, 0);
    }
    if (!post) await bot.values.set(givenUp, "yes");
  }
  await note(board, { type: "PostShown", card: key, digest });
}

/** The key of the card that an error shows to be deleted: this one, or its thread's root. */
function cardLost(error: unknown, { key, under }: PlacedCard): string | null {
  if (isChatError(error, "thread_gone")) return under;
  return isChatError(error, "message_gone") ? key : null;
}

async function edit({ bot, id, confirmLock }: Board, key: string, card: Card, post: Post): Promise<Post> {
  await confirmLock();
  await bot.chat.edit(post, card, markerFor(id, key));
  return post;
}

/** A post whose result is not known may have landed, so it is looked for first. Of two, the earlier stays. */
async function postOnce(board: Board, key: string, card: Card, place: Place): Promise<Post> {
  const { chat } = board.bot;
  const marker = markerFor(board.id, key);
  const begun = board.chat.begun[key];
  const [earliest, ...repeats] = begun === undefined ? [] : await chat.find(place, marker, begun - clockSlackMs);
  if (begun === undefined) await note(board, { type: "PostBegun", card: key });
  await board.confirmLock();
  const post = earliest ? await edit(board, key, card, earliest) : await chat.post(place, card, marker);
  // Catch-up looks only at the cards that the log knows of.
  if (earliest) await onReactionsTo(board.bot, earliest);

  // The repeats are noted too, so that a reply to one of them still finds its item.
  await note(board, ...[...repeats, post].map((each): ChatEvent => ({ type: "PostLanded", card: key, post: each })));
  for (const repeat of repeats) await chat.remove(repeat);
  return post;
}

/** With no channel to talk in, the owner still has to learn of each new item, reminder and stop. */
async function tellDirectly({ chat, values, log }: BotContext, campaign: Campaign, owner: string[]): Promise<void> {
  const { id, stop } = campaign;
  log.warn({ campaign: id }, "The campaign's channel is gone, or the bot was removed from it");
  const open = blockingItems(campaign);
  const news = `${open.at(-1)?.number ?? `stop-${stop?.version}`}/${open[0]?.reminders.length}`;
  if (!(await values.once(`channel-gone/${id}/${news}`, rememberMs))) return;
  const next = open.length > 0 ? `It needs an answer: see \`/kapso inbox ${id}\`.` : `See \`/kapso status ${id}\`.`;
  for (const user of owner) await chat.direct(user, saying(`I can no longer post in ${id}'s channel. ${next}`));
}

async function note(board: Board, ...events: ChatEvent[]): Promise<void> {
  board.chat = accepted(await board.bot.campaigns.send(board.id, { type: "NoteChat", events })).campaign.chat;
}

function isChatError(error: unknown, kind: ChatError["kind"]): boolean {
  return error instanceof ChatError && error.kind === kind;
}
