import type { Refused } from "../../src/service/refused.ts";
import type { Card } from "../cards/card.ts";
import { saying } from "../cards/plain.ts";
import type { Place } from "./chat.ts";
import { type Desk, rememberMs } from "./desk.ts";

type Addressee = Place & { user: string };

/** The verdict is already stored, so a word that cannot be delivered must not make the service send the event again. */
export async function postEphemeral(
  { chat, log }: Desk,
  { channel, thread, user }: Addressee,
  card: Card,
): Promise<void> {
  await chat
    .postEphemeral({ channel, thread }, user, card)
    .catch((err: unknown) => log.warn({ err }, "A private note was lost"));
}

/** Someone with no right to answer is told why once a campaign, however much they go on to say. */
export async function tellRefusal(desk: Desk, campaign: string, to: Addressee, refused: Refused): Promise<void> {
  const isNews =
    refused.code === "not_allowed"
      ? await desk.values.once(`not-allowed/${campaign}/${to.user}`, rememberMs)
      : !refused.repeated;
  if (isNews) await postEphemeral(desk, to, saying(refused.message));
}
