import { App } from "@slack/bolt";
import type { Bot, Listener } from "../conversation/chat.ts";
import type { Connection } from "../conversation/transport.ts";
import { slackApi } from "./api.ts";
import { slackChat } from "./chat.ts";
import { stayConnected } from "./connection.ts";
import { hearEvents } from "./hear/events.ts";
import { hearInteractions } from "./hear/interactions.ts";
import { slackHistory } from "./history.ts";
import { httpLine } from "./http-line.ts";
import type { Line } from "./line.ts";
import { boltLogger, modeOf, type SlackOptions } from "./options.ts";
import { socketLine } from "./socket-line.ts";
import type { Identity } from "./tokens.ts";

export { checkSlack } from "./tokens.ts";

const tokenCheckMs = 60_000;

/** Over HTTP, mount `handleRequest` at POST /slack/events with the body unread. In Socket Mode it is null. */
export function slackBot(options: SlackOptions): Bot & Pick<Line, "handleRequest"> {
  const { log } = options;
  const mode = modeOf(options);
  const line = "appToken" in mode ? socketLine(mode.appToken, options) : httpLine(mode.signingSecret, options);
  const api = slackApi(options);
  const chat = { ...slackChat(api), ...slackHistory(api, options) };
  let connection: Connection | null = null;
  let tokenChecks: NodeJS.Timeout | undefined;

  /** The outcome shows in `problem()`. */
  async function checkToken(): Promise<void> {
    await api.call((client) => client.auth.test()).catch(() => {});
  }

  function listen(listener: Listener, self: Identity): void {
    const app = new App({
      receiver: line.receiver,
      authorize: async () => ({ botId: self.bot_id, botUserId: self.user_id }),
      convoStore: false,
      logger: boltLogger(log),
    });
    hearEvents(app, listener, api, self, log);
    hearInteractions(app, listener, api, chat, log);
    app.event(/^(tokens_revoked|app_uninstalled)$/, checkToken);
  }

  return {
    chat,
    handleRequest: line.handleRequest,

    async start(listener) {
      let isListening = false;
      const open: Line["open"] = async (signal) => {
        if (!isListening) listen(listener, await api.self());
        isListening = true;
        signal.throwIfAborted();
        tokenChecks ??= setInterval(checkToken, tokenCheckMs).unref();
        return line.open(signal);
      };
      connection = stayConnected(open, () => listener.connected?.(), log);
      await connection.started;
    },

    problem: () => (connection ? (api.problem() ?? connection.problem()) : "The Slack bot is not running"),

    async stop() {
      const stopping = connection?.stop();
      connection = null;
      clearInterval(tokenChecks);
      tokenChecks = undefined;
      await stopping;
    },
  };
}
