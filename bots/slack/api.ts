import { webApi } from "@slack/bolt";
import { chatError, isTokenFault } from "./errors.ts";
import { clientOptions, type SlackOptions } from "./options.ts";
import { type Identity, identify, refusal } from "./tokens.ts";

/** Slack's Web API under the bot's token. */
export interface Api {
  /** Whatever the work throws comes out as a ChatError. */
  call<T>(work: (client: webApi.WebClient) => Promise<T>): Promise<T>;
  /** Asked of Slack until it has answered once. */
  self(): Promise<Identity>;
  /** Why Slack refuses the token, until a call works again. */
  problem(): string | null;
}

export function slackApi(options: SlackOptions): Api {
  const client = new webApi.WebClient(options.botToken, clientOptions(options));
  let identity: Identity | null = null;
  let problem: string | null = null;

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
    problem: () => problem,
  };
}
