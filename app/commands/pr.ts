import { withHub } from "../link/link.ts";
import { namedRef } from "../link/refs.ts";
import type { Run } from "../terminal/invocation.ts";

export const run: Run = async ({ words, env, say, result }) => {
  const campaign = await namedRef(words[0]);
  const pull = await withHub(env, "terminal", (link) => link.call("pullRequest", { campaign }));
  say(pull.said);
  result(pull);
  return 0;
};
