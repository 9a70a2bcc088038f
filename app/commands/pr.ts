import { withHub } from "../hub-client/hub-client.ts";
import { namedRef } from "../hub-client/refs.ts";
import type { Run } from "../terminal/invocation.ts";

export const run: Run = async ({ words, env, say, result }) => {
  const campaign = await namedRef(words[0]);
  const pull = await withHub(env, "terminal", (hub) => hub.call("pullRequest", { campaign }));
  say(pull.said);
  result(pull);
  return 0;
};
