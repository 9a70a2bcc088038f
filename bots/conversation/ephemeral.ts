import type { Refused } from "../../src/service/refused.ts";
import type { Card } from "../cards/card.ts";
import { saying } from "../cards/plain.ts";
import { type BotContext, rememberMs } from "./bot-context.ts";
import type { Place } from "./chat.ts";

type Addressee = Place & { user: string };

/** The outcome is already stored, so a failure to post must not make the service send the event again. */
export async function postEphemeral(
  { chat, log }: BotContext,
  { channel, thread, user }: Addressee,
  card: Card,
): Promise<void> {
  await chat
    .postEphemeral({ channel, thread }, user, card)
    .catch((err: unknown) => log.warn({ err }, "A private note was lost"));
}

/** Someone with no right to answer is told why once a campaign, however much they go on to say. */
export async function tellRefusal(bot: BotContext, campaign: string, to: Addressee, refused: Refused): Promise<void> {
  const shouldTell =
    refused.code === "not_allowed"
      ? await bot.values.once(`not-allowed/${campaign}/${to.user}`, rememberMs)
      : !refused.repeated;
  if (shouldTell) await postEphemeral(bot, to, saying(refused.message));
}
