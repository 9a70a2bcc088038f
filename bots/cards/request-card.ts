import type { Campaign } from "../../src/campaign/campaign.ts";
import type { Request } from "../../src/inbox/items.ts";
import { itemJson } from "../../src/record/item-json.ts";
import { datasetsOf, envFileOf } from "../../src/record/places.ts";
import { itemRows, itemState } from "../../src/record/rows.ts";
import type { ItemJson } from "../../src/record/shapes.ts";
import { oneLine } from "../../src/text/clip.ts";
import { action } from "./actions.ts";
import type { Card, Part } from "./card.ts";
import { mentions } from "./plain.ts";

/** The line in the channel that a request's thread hangs from. It shows the state of the thread's latest request. */
export function requestHeadline(campaign: Campaign, first: Request, latest: Request, owner: string[]): Card {
  const key = oneLine(first.key, 120);
  const state = latest.state === "open" ? "" : ` · ${itemState(itemJson(campaign, latest))}`;
  return {
    summary: `${campaign.id} needs ${key}`,
    parts: [
      {
        kind: "text",
        spans: [...mentions(first.mentionsOwner ? owner : []), { bold: campaign.id }, " needs ", { code: key }, state],
      },
    ],
  };
}

export function requestCard(campaign: Campaign, request: Request, owner: string[]): Card {
  const item = itemJson(campaign, request);
  const again = request.previous !== null;
  const title = `${campaign.id} #${item.number}${again ? " is still blocked" : ""}`;
  return {
    summary: `${title}: ${oneLine(request.key, 120)}`,
    parts: [
      { kind: "text", spans: [...mentions(again ? owner : []), { bold: title }, ` · ${itemState(item)}`] },
      ...itemRows(item).map(([label, value]): Part => ({ kind: "row", label, value, code: label === "hit" })),
      ...(request.state === "open" ? howToAnswer(campaign, request) : whatBecameOfIt(item)),
    ],
    buttons:
      request.state === "open"
        ? [
            { label: "Done", action: action("done", campaign.id, item.number), style: "primary" },
            { label: "Decline", action: action("decline", campaign.id, item.number) },
          ]
        : [],
  };
}

function howToAnswer(campaign: Campaign, { key }: Request): Part[] {
  const place = key.startsWith("env:") ? envFileOf(campaign) : key.startsWith("file:") && datasetsOf(campaign.folder);
  const reply =
    "Reply in this thread, or react ✅ for done or ❌ for not available. " +
    "Replies are kept and passed on as plain text, so never paste a secret.";
  const where: Part[] = place ? [{ kind: "note", spans: ["On the hub, it goes in ", { code: place }] }] : [];
  return [...where, { kind: "note", spans: [reply] }];
}

function whatBecameOfIt({ not_resumed, campaign }: ItemJson): Part[] {
  if (!not_resumed) return [];
  return [
    { kind: "row", label: "cause", value: [not_resumed.cause, not_resumed.fix].filter(Boolean).join("\n") },
    { kind: "note", spans: ["The reply is kept. To retry: ", { code: `/kapso build --resume ${campaign}` }] },
  ];
}
