import { webApi } from "@slack/bolt";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Card } from "../../cards/card.ts";
import { renderCard } from "../render/card.ts";
import { chatError, isTokenFault } from "./errors.ts";
import { clientOptions, type SlackOptions } from "./options.ts";
import { type Identity, identify, refusal } from "./tokens.ts";

/** Slack's Web API under the bot's token. */
export interface Api {
  /** Whatever the work throws comes out as a ChatError. */
  call<T>(work: (client: webApi.WebClient) => Promise<T>): Promise<T>;
  /** Cached after the first successful call. */
  self(): Promise<Identity>;
  /** A reaction does not say whether a bot made it. A failed lookup gives false, since only listed people can act. */
  isBot(user: string): Promise<boolean>;
  /** Why Slack refuses the token, until a call works again. */
  problem(): string | null;
}

const UserInfo = z.object({ user: z.object({ is_bot: z.boolean() }) });

export function slackApi(options: SlackOptions): Api {
  const client = new webApi.WebClient(options.botToken, clientOptions(options));
  let identity: Identity | null = null;
  let problem: string | null = null;
  const bots = new LRUCache<string, boolean>({
    max: 1000,
    fetchMethod: async (user) => UserInfo.parse(await client.users.info({ user })).user.is_bot,
  });

  return {
    async call(work) {
      try {
        const result = await work(client);
        problem = null;
        return result;
      } catch (error) {
        if (problem === null && isTokenFault(error)) {
          problem = refusal("SLACK_BOT_TOKEN", error);
          options.log.error(problem);
        }
        throw chatError(error);
      }
    },
    async self() {
      identity ??= await identify(client);
      return identity;
    },
    isBot: async (user) => user === identity?.user_id || bots.forceFetch(user).catch(() => false),
    problem: () => problem,
  };
}

/** Sets a person's Home tab. A press there names no channel, so the view carries that of their direct messages. */
export function showHome(api: Api, user: string, channel: string, card: Card): Promise<void> {
  return api.call(async (client) => {
    const view = { type: "home" as const, blocks: renderCard(card).blocks, private_metadata: channel };
    await client.views.publish({ user_id: user, view });
  });
}
