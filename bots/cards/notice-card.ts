import { oneLine } from "../../lib/text/clip.ts";
import type { ItemJson } from "../../src/items/kinds.ts";
import { itemState } from "../../src/views/rows.ts";
import type { Audience } from "./audience.ts";
import type { Card, Part } from "./card.ts";
import { origin } from "./item-card.ts";

type Notice = Extract<ItemJson, { kind: "notice" }>;

const shownOfFlood = 5;
const maxLineLength = 300;

/** One notice, or a flood of them folded into one message. */
export function noticeCard(first: Notice, all: Notice[], audience: Audience): Card {
  const state = all.some((each) => each.state === "open") ? "" : ` · ${itemState(first)}`;
  return {
    summary: `${first.campaign}: ${oneLine(first.message, 150)}`,
    parts: [
      ...(all.length > 1 ? flood(all) : single(first)),
      { kind: "note", spans: [...origin(first, audience), state] },
    ],
  };
}

/** Most notices are a sentence, and read best as one. */
function single(notice: Notice): Part[] {
  const { message } = notice;
  if (oneLine(message, maxLineLength) === message) return [lineOf(notice, maxLineLength)];
  return [lineOf(notice, 80), { kind: "row", label: "in full", value: message }];
}

function flood(all: Notice[]): Part[] {
  return [
    ...all.slice(-shownOfFlood).map((notice) => lineOf(notice, 150)),
    { kind: "note", spans: [`${all.length} notices. Read each in `, { code: "/kapso inbox" }] },
  ];
}

function lineOf({ campaign, number, message }: Notice, maxLength: number): Part {
  return { kind: "text", spans: [{ bold: `${campaign} #${number}` }, ` ${oneLine(message, maxLength)}`] };
}
