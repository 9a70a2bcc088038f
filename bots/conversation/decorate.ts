import { createHash } from "node:crypto";
import type { Campaign } from "../../src/model/campaign.ts";
import { bestCandidate } from "../../src/rules/search/ranking.ts";
import type { Card } from "../cards/card.ts";
import { chartOf } from "../cards/chart.ts";
import type { PlacedCard } from "../cards/placed-cards.ts";
import { cardText } from "../cards/plain.ts";
import type { BotContext } from "./bot-context.ts";
import { type Attachment, ChatError, type MessageRef } from "./chat.ts";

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

/** A name is attached only once, so it hashes the rows: a new reason makes a new file, and a new state does not. */
export function wholeText(stem: string, card: Card): Attachment {
  const rows = JSON.stringify(card.parts.filter(({ kind }) => kind === "row"));
  const name = `${stem.replaceAll("/", "-")}-${createHash("sha256").update(rows).digest("hex").slice(0, 6)}.txt`;
  return { name, content: Buffer.from(cardText(card)) };
}

/** Under every service's limit for an upload. */
const maxDiffBytes = 4 * 1024 * 1024;

/** What goes with a closing message. A file that cannot be made, as when its folder is gone, must not hold it up. */
async function resultFiles(bot: BotContext, campaign: Campaign): Promise<Attachment[]> {
  const file = async (name: string, making: Promise<Uint8Array | null>): Promise<Attachment[]> => {
    const content = await making.catch((err: unknown) => bot.log.warn({ err }, `Could not make ${name}`));
    return content ? [{ name, content }] : [];
  };
  const files = [file(`${campaign.id}.png`, chartOf(campaign)), file(`${campaign.id}.diff`, diffOf(bot, campaign))];
  return (await Promise.all(files)).flat();
}

async function diffOf({ diff }: BotContext, campaign: Campaign): Promise<Uint8Array | null> {
  const best = bestCandidate(campaign);
  const whole = Buffer.from(best && campaign.seed ? await diff(campaign, campaign.seed.commit, best.commit) : "");
  if (whole.length <= maxDiffBytes) return whole.length > 0 ? whole : null;
  const cut = `\n[Cut here. \`kapso diff ${campaign.id}\` prints all of it.]\n`;
  return Buffer.concat([whole.subarray(0, maxDiffBytes), Buffer.from(cut)]);
}
