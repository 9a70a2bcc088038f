import type { types } from "@slack/bolt";
import type { Card } from "../../cards/card.ts";
import { cut, inline, largest, orDash, writeWithin } from "../../cards/text.ts";
import { buttonBlocks, partBlocks } from "./blocks.ts";
import type { Fit } from "./spans.ts";
import { escaped } from "./spans.ts";

interface Layout {
  blocks: types.KnownBlock[];
  /** False when anything was cut or left out. */
  whole: boolean;
}

const limits = {
  text: 3000,
  blocks: 50,
  buttons: 25,
  summary: 300,
  /** Slack refuses blocks of about 13,000 characters and does not say how it counts, so this assumes the worst. */
  bytes: 12_000,
};

/** Parts are left out before any text is cut shorter than this. */
const minShare = 100;

/** A card as Block Kit, within Slack's limits. `text` is what a notification shows. */
export function renderCard(card: Card): Layout & { text: string } {
  return { ...fairLayout(card), text: writeWithin(orDash(inline(card.summary)), limits.summary, escaped) };
}

/** Every text may take the same share, the largest that fits: short ones stay whole and long ones are cut alike. */
function fairLayout(card: Card): Layout {
  const maxParts = Math.min(card.parts.length, limits.blocks);
  const roomy = layOut(card, maxParts, limits.text);
  if (isWithinLimits(roomy)) return roomy;

  const parts = largest(0, maxParts, (count) => isWithinLimits(layOut(card, count, minShare)));
  const share = largest(minShare, limits.text, (share) => isWithinLimits(layOut(card, parts, share)));
  return layOut(card, parts, share);
}

function layOut({ summary, parts, buttons = [] }: Card, count: number, share: number): Layout {
  let whole = count === parts.length && buttons.length <= limits.buttons;
  const fit: Fit = (text, limit = share) => {
    const shown = cut(text, Math.min(limit, share), escaped);
    whole &&= shown === text;
    return shown;
  };

  const blocks = parts.slice(0, count).flatMap((part) => partBlocks(part, fit));
  if (blocks.length === 0) blocks.push(...partBlocks({ kind: "text", spans: [orDash(summary)] }, fit));
  if (count < parts.length) blocks.push(...partBlocks({ kind: "note", spans: ["… and more than Slack shows"] }, fit));
  blocks.push(...buttonBlocks(buttons.slice(0, limits.buttons), fit));
  return { blocks, whole };
}

function isWithinLimits({ blocks }: Layout): boolean {
  return blocks.length <= limits.blocks && Buffer.byteLength(escaped(JSON.stringify(blocks))) <= limits.bytes;
}

/** No previews, and no formatting in the notification. */
export const asWritten = { unfurl_links: false, unfurl_media: false, mrkdwn: false } as const;

export function content(card: Card): { text: string; blocks: types.KnownBlock[]; parse: "none" } {
  const { text, blocks } = renderCard(card);
  return { text, blocks, parse: "none" };
}
