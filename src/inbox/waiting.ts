import { type Campaign, itemOf, unclosedSessions } from "../campaign/campaign.ts";
import type { Session } from "../campaign/tasks.ts";
import type { Item, Message } from "./items.ts";

/** The open items that hold back new experiments. */
export function blockingItems(campaign: Campaign): Item[] {
  return campaign.items.filter((item) => item.state === "open");
}

/** The resume is owed once the session has closed its run and all its items are settled, in either order. */
export function isReadyToResume(campaign: Campaign, session: Session): boolean {
  return session.state === "suspended" && session.waitingOn.every((item) => itemOf(campaign, item).state !== "open");
}

/** Whether a live run has raised or joined an item since it was claimed. */
export function hasJustAsked(session: Session, asClaimed: Session): boolean {
  return session.asked.length > asClaimed.asked.length;
}

function sessionsWaitingOn(campaign: Campaign, item: Item): Session[] {
  return unclosedSessions(campaign).filter((session) => session.waitingOn.includes(item.number));
}

/** Answered, but the campaign stopped before any saved conversation held the answer. */
export function isStranded(campaign: Campaign, item: Item): boolean {
  const held = campaign.stop !== null && campaign.stop.reason !== "waiting_for_user";
  const answered = item.state === "answered" || item.state === "declined";
  return held && answered && sessionsWaitingOn(campaign, item).length > 0;
}

/** What the inbox shows unless it is asked for everything. */
export function listedItems(campaign: Campaign): Item[] {
  return campaign.items.filter((item) => item.state === "open" || isStranded(campaign, item));
}

export function repliesTo(campaign: Campaign, item: number): Message[] {
  return campaign.messages.filter((message) => message.item === item);
}

/** All that was said in answer to an item, in order. Null when nothing was, and empty for a plain "done". */
export function replyText(campaign: Campaign, item: number): string | null {
  const replies = repliesTo(campaign, item);
  if (replies.length === 0) return null;
  return replies
    .map((message) => message.text)
    .filter(Boolean)
    .join("\n");
}
