import { type Campaign, itemOf, unclosedSessions } from "../../model/campaign.ts";
import type { Message } from "../../model/items.ts";
import type { FollowUp, Session } from "../../model/tasks.ts";

/** The roles that can act on what people say of the search. Any other would only use a message up. */
const searchRoles: Session["role"][] = ["draft", "ideate", "implement"];

/** What a run must be told that its saved conversation does not hold yet. */
export function followUpFor(campaign: Campaign, session: Session): FollowUp {
  const items = session.waitingOn.filter((item) => itemOf(campaign, item).state !== "open");
  const messages = campaign.messages.filter(
    (message) =>
      isUndeliveredReply(session, message) || (searchRoles.includes(session.role) && isUnclaimed(campaign, message)),
  );
  return { items, messages: messages.map((message) => message.number) };
}

/** Additions to a session's own items. It does not close until it has received them. */
export function lateReplies(campaign: Campaign, session: Session): Message[] {
  return campaign.messages.filter((message) => isUndeliveredReply(session, message));
}

/** What a live run can be given at once. A reply to an item that it still waits on comes with the resume instead. */
export function newsFor(campaign: Campaign, session: Session): Message[] {
  const told = session.followUp ?? { items: [], messages: [] };
  const awaited = session.waitingOn.filter((item) => !told.items.includes(item));
  const fresh = new Set(followUpFor(campaign, session).messages.filter((number) => !told.messages.includes(number)));
  return campaign.messages.filter(
    ({ number, item }) => fresh.has(number) && (item === null || !awaited.includes(item)),
  );
}

function isUndeliveredReply(session: Session, { item, heardBy }: Message): boolean {
  return item !== null && session.asked.includes(item) && !heardBy.includes(session.id);
}

/** No session has received it, and every session that asked for it has closed. */
function isUnclaimed(campaign: Campaign, { item, heardBy }: Message): boolean {
  if (heardBy.length > 0) return false;
  return item === null || !unclosedSessions(campaign).some((session) => session.asked.includes(item));
}
