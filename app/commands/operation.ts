import { type Command, takesCampaign } from "../../src/commands/commands.ts";
import { withHub } from "../hub-client/hub-client.ts";
import { namedRef } from "../hub-client/refs.ts";
import type { Run } from "../terminal/invocation.ts";

/** Any command whose operation says how to read it, and how to word its result. */
export function runFor({ name }: Command): Run {
  return async ({ words: all, flags, env, say, result }) => {
    const campaign = takesCampaign(name) ? await namedRef(all[0]) : null;
    const { output, words } = await withHub(env, "terminal", async (hub) => {
      const id = campaign ? await hub.idOf(campaign) : "";
      return hub.call("command", { command: name, id, words: all.slice(campaign ? 1 : 0), flags });
    });
    if (!flags.json || "said" in output) say(words);
    result(output);
    return 0;
  };
}
