import type { Logger } from "pino";
import type { Bot } from "../../bots/conversation/chat.ts";
import type { Desk } from "../../bots/conversation/desk.ts";
import { listenerFor } from "../../bots/conversation/listener.ts";
import { show } from "../../bots/conversation/show.ts";
import type { Environment } from "../../config/environment.ts";
import type { RawHandler } from "../../web/server.ts";
import type { Hub } from "./open-hub.ts";

/** Campaigns whose cards one bot brings up to date at once. */
const showsAtOnce = 8;

/** A chat library is loaded only when its token is set. */
export async function makeBots(
  { slack }: Environment,
  log: Logger,
): Promise<{ bots: Bot[]; slackEvents: RawHandler | null }> {
  const slackBot = slack && (await import("../../bots/slack/bot.ts")).slackBot({ ...slack, log });
  return { bots: slackBot ? [slackBot] : [], slackEvents: slackBot?.handleRequest ?? null };
}

export async function startBot(bot: Bot, hub: Hub, log: Logger): Promise<void> {
  const { campaigns, settings, log: store } = hub.context;
  const { chat } = bot;
  const desk: Desk = {
    chat,
    service: hub.service,
    campaigns,
    settings,
    log,
    markerAt: store.markerAt,
    once: store.once,
  };
  await bot.start(listenerFor(desk));
  hub.handle(chat.service, showsAtOnce, ({ campaign }) => show(desk, campaign));
}
