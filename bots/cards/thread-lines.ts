// The one-line messages that keep a thread informed.
import { type Campaign, experimentOf } from "../../src/campaign/campaign.ts";
import { type Item, subjectOf } from "../../src/inbox/items.ts";
import { blockingItems } from "../../src/inbox/waiting.ts";
import { describeResult, experimentJson } from "../../src/record/trace.ts";
import { oneLine } from "../../src/text/clip.ts";
import { formatDuration } from "../../src/words/format.ts";
import type { Card } from "./card.ts";
import { itemButton } from "./item-buttons.ts";
import { mentions } from "./plain.ts";

export function resultLine(campaign: Campaign, number: number): Card {
  const experiment = experimentJson(campaign, experimentOf(campaign, number));
  const result = oneLine(describeResult(experiment), 300);
  const idea = oneLine(experiment.idea ?? experiment.summary ?? "", 140);
  return {
    summary: `Experiment ${number}: ${result}`,
    parts: [{ kind: "text", spans: [{ bold: `Experiment ${number}` }, ` ${result}${idea && ` · ${idea}`}`] }],
  };
}

export function reminderLine(campaign: Campaign, item: Item, at: number, calling: string[]): Card {
  const others = item.state === "open" ? blockingItems(campaign).length - 1 : 0;
  const line = `${campaign.id} has waited ${formatDuration(at - item.openedAt)} for #${item.number}: ${oneLine(subjectOf(item), 100)}`;
  return {
    summary: line,
    parts: [{ kind: "text", spans: [...mentions(calling), line, others > 0 ? `, and for ${others} more` : ""] }],
    buttons:
      item.state === "open" ? [itemButton({ campaign: campaign.id, number: item.number }, ["Snooze", "snooze"])] : [],
  };
}
