import { oneLine } from "../../lib/text/clip.ts";
import type { ItemJson } from "../../src/items/kinds.ts";
import type { Campaign } from "../../src/model/campaign.ts";
import { isDecision } from "../../src/model/items.ts";
import { datasetsOf, envFileOf } from "../../src/views/places.ts";
import { codeRows, itemOutcome, itemRows, itemState, itemTitle } from "../../src/views/rows.ts";
import type { Audience } from "./audience.ts";
import type { Card, Part, Span } from "./card.ts";
import { itemButtons } from "./item-buttons.ts";
import { mentions } from "./plain.ts";

export interface ItemCardOptions {
  /** The users to mention. */
  mentioned?: string[];
  /** Its place in the deck, when that is where it is shown. */
  place?: string;
}

/** Any item's card. Once the item is settled, the card is its verdict: who decided, and what is now happening. */
export function itemCard(
  campaign: Campaign,
  item: ItemJson,
  audience: Audience,
  { mentioned = [], place = "" }: ItemCardOptions = {},
): Card {
  const title = itemTitle(item);
  const isOpen = item.state === "open";
  const note = (spans: Span[]): Part => ({ kind: "note", spans });
  return {
    summary: `${title}: ${oneLine(item.subject, 120)}`,
    parts: [
      { kind: "text", spans: [...mentions(mentioned), { bold: title }, ` · ${itemState(item)}`] },
      ...[...guestOf(campaign, item), ...(isOpen ? [] : outcomeNotes(item))].map(note),
      ...(item.not_resumed ? [causeRow(item.not_resumed)] : []),
      ...rowsOf(item),
      ...[...(isOpen ? advice(campaign, item, audience, place !== "") : []), origin(item, audience)].map(note),
    ],
    buttons: itemButtons(item, audience, place),
  };
}

/** The root message of an item's thread. It shows the state of the thread's latest item. */
export function headline(first: ItemJson, latest: ItemJson, mentioned: string[]): Card {
  const subject = oneLine(first.subject, 120);
  const verb = first.kind === "request" ? "needs" : "asks:";
  const state = latest.state === "open" ? "" : ` · ${itemState(latest)}`;
  const spans = [
    ...mentions(mentioned),
    { bold: first.campaign },
    ` ${verb} `,
    verb === "needs" ? { code: subject } : subject,
    state,
  ];
  return { summary: `${first.campaign} ${verb} ${subject}`, parts: [{ kind: "text", spans }] };
}

/** Names the item's campaign, experiment, session and agent, and links to the campaign's card. */
export function origin({ campaign, experiment, session, agent }: ItemJson, { link }: Audience): Span[] {
  const facts = [experiment !== null && `experiment ${experiment}`, session && `session ${session}`, agent];
  const known = facts.filter(Boolean).map((fact) => ` · ${fact}`);
  return [link ? { link, label: campaign } : campaign, known.join("")];
}

/** On a verdict the reason comes first, and what only a decider needed is left out. */
function rowsOf(item: ItemJson): Part[] {
  const allowsSimilar = item.kind === "tool_call" && item.for_turn;
  const isObsolete = (label: string): boolean => label === "deadline" || (label === "similar" && !allowsSimilar);
  return itemRows(item)
    .filter(([label]) => item.state === "open" || !isObsolete(label))
    .sort(([a], [b]) => Number(b === "reason") - Number(a === "reason"))
    .map(([label, value]) => ({ kind: "row", label, value, code: codeRows.includes(label) }));
}

function advice(campaign: Campaign, item: ItemJson, audience: Audience, inDeck: boolean): Span[][] {
  if (isDecision(item) && !audience.canBeApproved) {
    return [
      [
        "Nobody can approve this, since nobody approves their own work. A team of one sets ",
        { code: "approvals.allow_self: true" },
      ],
    ];
  }
  if (item.kind === "question") {
    return inDeck ? [] : [["Reply in this thread in your own words, or react ❌ to leave it to the agent."]];
  }
  if (item.kind !== "request") return [];

  const { key } = item;
  const place = key.startsWith("env:") ? envFileOf(campaign) : key.startsWith("file:") && datasetsOf(campaign.folder);
  const how = inDeck ? "" : "Reply here, or react ✅ for done or ❌ for not available. ";
  const drop = key.startsWith("file:") && !inDeck ? "Drop the file in this thread. " : "";
  return [
    ...(place ? [[`${drop}On the hub, it goes in `, { code: place }]] : []),
    [`${how}Replies are kept and passed on as plain text: never paste a secret.`],
  ];
}

/** The log knows a guest only by their id, which the service can show as a name. */
function guestOf({ owner }: Campaign, item: ItemJson): Span[][] {
  return item.kind === "job_start" && owner.user ? [["Asked for by ", { mention: owner.user }]] : [];
}

function outcomeNotes(item: ItemJson): Span[][] {
  if (item.not_resumed) return [["The reply is kept. To retry: ", { code: `/kapso build --resume ${item.campaign}` }]];
  const now = itemOutcome(item);
  return now ? [[now]] : [];
}

function causeRow({ cause, fix }: NonNullable<ItemJson["not_resumed"]>): Part {
  return { kind: "row", label: "cause", value: [cause, fix].filter(Boolean).join("\n") };
}
