import { createHash } from "node:crypto";
import type { Campaign } from "../../src/campaign/campaign.ts";
import { type ChatEvent, markerFor, type Post } from "../../src/chat/posts.ts";
import { blockingItems } from "../../src/inbox/waiting.ts";
import { whoAnswersFor } from "../../src/people/rights.ts";
import type { ConfirmLock } from "../../src/ports/stores.ts";
import { accepted } from "../../src/service/refused.ts";
import { audienceOf } from "../cards/audience.ts";
import type { Card } from "../cards/card.ts";
import { asPosted, saying } from "../cards/plain.ts";
import { rootShowing, type Showing, showings } from "../cards/showings.ts";
import { ChatError, type Place } from "./chat.ts";
import { decorate } from "./decorate.ts";
import { type Desk, linkToCard, rememberMs } from "./desk.ts";
import { hearReactionsOn } from "./reactions.ts";

/** Our clock says when a post began, and the service's when it landed. */
const clockSlackMs = 5 * 60_000;

/** One delivery's view of a campaign's posts. Each step is in the log before the next is taken. */
interface Board {
  desk: Desk;
  id: string;
  campaign: Campaign;
  channel: string;
  chat: Campaign["chat"];
  confirmLock: ConfirmLock;
}

/** Makes the chat show a campaign as it now stands: post what is absent, edit what differs. */
export async function show(desk: Desk, id: string, confirmLock: ConfirmLock): Promise<void> {
  const campaign = await desk.campaigns.get(id);
  const { home, chat } = campaign;
  if (!home || chat.shownAt >= chat.changedAt) return;

  const board: Board = { desk, id, campaign, channel: home.channel, chat, confirmLock };
  try {
    await showOne(board, rootShowing(campaign));
    const link = await linkToCard(desk, { home, chat: board.chat });
    const audience = audienceOf(desk.settings(), campaign, home.service, link);
    for (const showing of showings(campaign, audience)) await showOne(board, showing);
  } catch (error) {
    if (!isChatError(error, "channel_gone")) throw error;
    await tellDirectly(desk, campaign, whoAnswersFor(desk.settings(), campaign.owner, home.service));
  }
  await note(board, { type: "ChatCaughtUp", upTo: chat.changedAt });
}

async function showOne(board: Board, showing: Showing): Promise<void> {
  const { desk, id } = board;
  const { key, under } = showing;
  const card = asPosted(showing.card, desk.chat.fits);
  const digest = createHash("sha256").update(JSON.stringify(card)).digest("base64url").slice(0, 12);
  const thread = under === null ? null : board.chat.posts[under]?.id;
  const known = board.chat.posts[key];
  // A needed card whose root was posted anew has to follow it there.
  const post = known && showing.vital && known.thread !== thread ? undefined : known;
  if (thread === undefined || post?.digest === digest) return;
  const givenUp = `thread-gone/${id}/${key}/${thread}`;
  if (!post && board.chat.begun[key] !== undefined && (await desk.values.get(givenUp))) return;

  try {
    const landed = await (post
      ? edit(board, key, card, post)
      : postOnce(board, key, card, { channel: board.channel, thread }));
    if (!post?.digest) await board.confirmLock();
    await decorate(desk, board.campaign, showing, landed, !post?.digest);
  } catch (error) {
    const lost = cardLost(error, showing);
    if (lost === null) throw error;
    if (showing.vital) {
      await note(board, { type: "PostLost", card: lost });
      throw new ChatError("uncertain", `${id}'s ${lost} was deleted, and is posted again`, 0);
    }
    if (!post) await desk.values.set(givenUp, "yes");
  }
  await note(board, { type: "PostShown", card: key, digest });
}

/** The key of the card that an error shows to be deleted: this one, or its thread's root. */
function cardLost(error: unknown, { key, under }: Showing): string | null {
  if (isChatError(error, "thread_gone")) return under;
  return isChatError(error, "message_gone") ? key : null;
}

async function edit({ desk, id, confirmLock }: Board, key: string, card: Card, post: Post): Promise<Post> {
  await confirmLock();
  await desk.chat.edit(post, card, markerFor(id, key));
  return post;
}

/** A post whose result is not known may have landed, so it is looked for first. Of two, the earlier stays. */
async function postOnce(board: Board, key: string, card: Card, place: Place): Promise<Post> {
  const { chat } = board.desk;
  const marker = markerFor(board.id, key);
  const begun = board.chat.begun[key];
  const [earliest, ...repeats] = begun === undefined ? [] : await chat.find(place, marker, begun - clockSlackMs);
  if (begun === undefined) await note(board, { type: "PostBegun", card: key });
  await board.confirmLock();
  const post = earliest ? await edit(board, key, card, earliest) : await chat.post(place, card, marker);
  // Catch-up looks only at the cards that the log knows of.
  if (earliest) await hearReactionsOn(board.desk, earliest);

  // The repeats are noted too, so that a reply to one of them still finds its item.
  await note(board, ...[...repeats, post].map((each): ChatEvent => ({ type: "PostLanded", card: key, post: each })));
  for (const repeat of repeats) await chat.remove(repeat);
  return post;
}

/** With no channel to talk in, the owner still has to learn of each new item, reminder and stop. */
async function tellDirectly({ chat, values, log }: Desk, campaign: Campaign, owner: string[]): Promise<void> {
  const { id, stop } = campaign;
  log.warn({ campaign: id }, "The campaign's channel is gone, or the bot was removed from it");
  const open = blockingItems(campaign);
  const news = `${open.at(-1)?.number ?? `stop-${stop?.version}`}/${open[0]?.reminders.length}`;
  if (!(await values.once(`channel-gone/${id}/${news}`, rememberMs))) return;
  const next = open.length > 0 ? `It needs an answer: see \`/kapso inbox ${id}\`.` : `See \`/kapso status ${id}\`.`;
  for (const user of owner) await chat.direct(user, saying(`I can no longer post in ${id}'s channel. ${next}`));
}

async function note(board: Board, ...events: ChatEvent[]): Promise<void> {
  board.chat = accepted(await board.desk.campaigns.send(board.id, { type: "NoteChat", events })).campaign.chat;
}

function isChatError(error: unknown, kind: ChatError["kind"]): boolean {
  return error instanceof ChatError && error.kind === kind;
}
