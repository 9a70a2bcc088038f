import { type Campaign, itemOf, messageOf, sessionOf } from "../campaign/campaign.ts";
import type { InboxEvent, Stamp } from "../campaign/events.ts";

export function evolveInbox(campaign: Campaign, event: InboxEvent, { at, by }: Stamp): void {
  switch (event.type) {
    case "ItemOpened": {
      const { content, session, mentionsOwner } = event;
      const number = campaign.items.length + 1;
      campaign.items.push({ ...content, number, session, mentionsOwner, state: "open", openedAt: at, settledBy: null });
      if (session !== null) wait(campaign, session, number);
      return;
    }
    case "ItemJoined":
      wait(campaign, event.session, event.item);
      return;
    case "ItemSettled": {
      const item = itemOf(campaign, event.item);
      item.state = event.state;
      item.settledBy = by;
      return;
    }
    case "MessageReceived": {
      if (!by) throw new Error(`A message to ${campaign.id} has no sender.`);
      const { item, text, origin, receipt } = event;
      const number = campaign.messages.length + 1;
      campaign.messages.push({
        number,
        item,
        text,
        by,
        origin,
        receipt,
        handedTo: [],
        heardBy: [],
        editedTooLate: false,
      });
      return;
    }
    case "MessageRewritten":
      messageOf(campaign, event.message).text = event.text;
      return;
    case "EditMissed":
      messageOf(campaign, event.message).editedTooLate = true;
      return;
  }
}

function wait(campaign: Campaign, id: number, item: number): void {
  const session = sessionOf(campaign, id);
  session.asked.push(item);
  session.waitingOn.push(item);
}
