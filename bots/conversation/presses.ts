import { InputError } from "../../config/input-error.ts";
import type { Campaign } from "../../src/campaign/campaign.ts";
import { messageKey } from "../../src/chat/posts.ts";
import { plainReply } from "../../src/inbox/replies.ts";
import { readEmoji } from "../../src/reading/reply.ts";
import { Refused } from "../../src/service/refused.ts";
import { oneLine } from "../../src/text/clip.ts";
import { action, readAction } from "../cards/actions.ts";
import type { Card } from "../cards/card.ts";
import { saying } from "../cards/plain.ts";
import type { Interaction, Listener } from "./chat.ts";
import { callerFor, type Desk, rememberMs } from "./desk.ts";
import { passOn } from "./messages.ts";
import { recognise, rootOf } from "./recognise.ts";
import { tellRefusal, whisper } from "./whisper.ts";

/** A button holds ids only, so it works whenever it is pressed and on whichever hub hears it. */
export async function hearButton(desk: Desk, press: Interaction & { action: string }): Promise<unknown> {
  const { service } = desk;
  const caller = callerFor(desk, press.user);
  const asked = readAction(press.action);
  switch (asked?.[0]) {
    case "stop":
      return service.act(caller, asked[1], { type: "Stop" });
    case "done":
      return service.act(caller, asked[1], plainReply(asked[2], "done"));
    case "decline":
      return press.respond(confirmDecline(await service.campaign(caller, asked[1], "answer"), asked[2]));
    case "decline-confirmed":
      await service.act(caller, asked[1], plainReply(asked[2], "declined"));
      return press.respond(saying("Declined."));
    case "send-anyway":
      return sendAnyway(desk, press, asked[1], asked[2]);
    default:
      throw new InputError("This Kapso does not know that button. Ask its operator to upgrade it.");
  }
}

/** A reaction binds to its card: an old ✅ says nothing about a request that was made again. */
export async function hearReaction(desk: Desk, reaction: Parameters<Listener["reaction"]>[0]): Promise<void> {
  const { message, user } = reaction;
  const meaning = readEmoji(reaction.emoji);
  const card = meaning === "check" || meaning === "cross" ? await recognise(desk, message) : null;
  if (!card || (card.kind !== "item" && card.kind !== "headline")) return;
  const { campaign, number } = card;
  if (campaign.items[number - 1]?.state !== "open") return;

  const caller = callerFor(desk, user);
  const delivery = `${messageKey(desk.chat.service, message)}/${user}/${meaning}`;
  const to = { channel: message.channel, thread: campaign.chat.posts[`item/${number}`]?.thread ?? null, user };
  try {
    if (meaning === "check") await desk.service.act(caller, campaign.id, plainReply(number, "done"), delivery);
    else {
      const confirmation = confirmDecline(await desk.service.campaign(caller, campaign.id, "answer"), number);
      if (await desk.once(delivery, rememberMs)) await whisper(desk, to, confirmation);
    }
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    await tellRefusal(desk, campaign.id, to, error);
  }
}

function confirmDecline(campaign: Campaign, number: number): Card {
  const key = oneLine(campaign.items[number - 1]?.key ?? `#${number}`, 120);
  return saying(
    `Is ${key} not available? The agent goes on without it, and cannot ask for it again in ${campaign.id}.`,
    [{ label: "Yes, decline", action: action("decline-confirmed", campaign.id, number), style: "danger" }],
  );
}

/** The text was not kept, so it is read again from the service. */
async function sendAnyway(desk: Desk, press: Interaction, thread: string, id: string): Promise<void> {
  const message = await desk.chat.read({ channel: press.place.channel, thread, id });
  const root = message?.user === press.user ? await rootOf(desk, message) : null;
  if (!message || !root) throw new InputError("That message is gone. Write your reply in the thread again.");
  await passOn(desk, root, message, "anyway");
}
