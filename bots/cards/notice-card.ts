import { itemState } from "../../src/record/rows.ts";
import type { ItemJson } from "../../src/record/shapes.ts";
import { oneLine } from "../../src/text/clip.ts";
import type { Audience } from "./audience.ts";
import type { Card, Part } from "./card.ts";
import { origin } from "./item-card.ts";

type Notice = Extract<ItemJson, { kind: "notice" }>;

const shownOfFlood = 5;

/** One notice, or a flood of them folded into one message. */
export function noticeCard(first: Notice, all: Notice[], audience: Audience): Card {
  const isFlood = all.length > 1;
  const state = all.some((each) => each.state === "open") ? "" : ` · ${itemState(first)}`;
  const rows = all.slice(-shownOfFlood).map(
    ({ number, message }): Part => ({
      kind: "row",
      label: `${first.campaign} #${number}`,
      value: isFlood ? oneLine(message, 300) : message,
    }),
  );
  const more: Part = { kind: "note", spans: [`${all.length} notices. Each is whole in `, { code: "/kapso inbox" }] };
  return {
    summary: `${first.campaign}: ${oneLine(first.message, 150)}`,
    parts: [...rows, ...(isFlood ? [more] : []), { kind: "note", spans: [...origin(first, audience), state] }],
  };
}
