import { InputError } from "../../config/input-error.ts";
import { withHub } from "../link/link.ts";
import { findRef } from "../link/refs.ts";
import type { Run } from "../terminal/invocation.ts";

export const run: Run = async ({ words, env, say, result }) => {
  const campaign = await findRef(words[0] ?? null);
  if (!campaign) throw new InputError("Name a campaign by its id or its folder. `kapso status` lists them.");
  const pull = await withHub(env, "terminal", (link) => link.call("pullRequest", { campaign }));
  say(pull.said);
  result(pull);
  return 0;
};
