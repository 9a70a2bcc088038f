import { pino } from "pino";
import { checkBots, readEnvironment } from "../../config/environment.ts";
import { InputError } from "../../lib/errors/input-error.ts";
import type { Invocation } from "../terminal/invocation.ts";
import type { Asker } from "./ask.ts";

const log = pino({ enabled: false });
const secret = { secret: true };

/** The variables of the bots that the person wants, each checked against its service. */
export async function askForTokens({ ask }: Asker, { env, say }: Invocation): Promise<Record<string, string>> {
  const passed = (checked: { found: string } | { problem: string }): void => {
    if ("problem" in checked) throw new InputError(checked.problem);
    say(`  ${checked.found}`);
  };

  async function slack(botToken: string): Promise<Record<string, string>> {
    if (!botToken) return {};
    const other = await ask("Its app-level token (xapp-…), or for HTTP its signing secret", String, secret);
    const variables = {
      SLACK_BOT_TOKEN: botToken,
      [other.startsWith("xapp-") ? "SLACK_APP_TOKEN" : "SLACK_SIGNING_SECRET"]: other,
    };
    const environment = readEnvironment({ SLACK_API_URL: env.SLACK_API_URL, ...variables });
    checkBots(environment);
    const { checkSlack } = await import("../../bots/slack/bot.ts");
    passed(await checkSlack({ botToken, ...environment.slack, log }));
    return variables;
  }

  async function discord(token: string): Promise<Record<string, string>> {
    if (!token) return {};
    const { checkDiscord } = await import("../../bots/discord/bot.ts");
    passed(await checkDiscord({ token, apiUrl: env.DISCORD_API_URL ?? null, log }));
    return { DISCORD_TOKEN: token };
  }

  return {
    ...(await ask("Slack bot token (xoxb-…; docs/slack.md shows how to get one; empty skips Slack)", slack, secret)),
    ...(await ask("Discord bot token (docs/discord.md; empty skips Discord)", discord, secret)),
  };
}
