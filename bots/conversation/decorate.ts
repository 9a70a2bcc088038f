import { createHash } from "node:crypto";
import type { Campaign } from "../../src/model/campaign.ts";
import type { Card } from "../cards/card.ts";
import type { PlacedCard } from "../cards/placed-cards.ts";
import { cardText } from "../cards/plain.ts";
import type { BotContext } from "./bot-context.ts";
import { type Attachment, ChatError, type MessageRef } from "./chat.ts";
import { resultFiles } from "./result-files.ts";

/** Gives a post its reactions and files. One that the service forbids must not hold up the cards that follow. */
export async function decorate(
  bot: BotContext,
  campaign: Campaign,
  { key, card, reactions = [], delivers }: PlacedCard,
  post: MessageRef,
  isNew: boolean,
): Promise<void> {
  const { chat, log } = bot;
  const unlessRefused = (err: unknown): void => {
    if (!(err instanceof ChatError) || err.kind !== "refused") throw err;
    log.warn({ err, campaign: campaign.id }, "A card goes without one of its reactions or files");
  };

  if (isNew) for (const emoji of reactions) await chat.react(post, emoji).catch(unlessRefused);
  const files = chat.fits(card) ? [] : [wholeText(`${campaign.id}/${key}`, card)];
  if (isNew && delivers) files.push(...(await resultFiles(bot, campaign)));
  for (const file of files) {
    await chat.attach({ channel: post.channel, thread: post.thread ?? post.id }, file).catch(unlessRefused);
  }
}

/** A name is attached once, so it follows the rows: a long reason brings a new file, and a new state does not. */
export function wholeText(stem: string, card: Card): Attachment {
  const rows = JSON.stringify(card.parts.filter(({ kind }) => kind === "row"));
  const name = `${stem.replaceAll("/", "-")}-${createHash("sha256").update(rows).digest("hex").slice(0, 6)}.txt`;
  return { name, content: Buffer.from(cardText(card)) };
}
