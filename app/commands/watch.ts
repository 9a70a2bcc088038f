import { InputError } from "../../config/input-error.ts";
import type { Ref, Standing } from "../link/calls.ts";
import type { Link } from "../link/link.ts";
import { findRef, fromHubOrFolder } from "../link/refs.ts";
import { follow, report } from "../terminal/follow.ts";
import type { Run } from "../terminal/invocation.ts";

export const run: Run = async (invocation) => {
  const { words, env } = invocation;
  const ref = await findRef(words[0] ?? null);
  const watch = async (link: Link): Promise<Standing> => {
    const standing = await link.call("status", { campaign: ref ?? (await latest(link)) });
    if (standing.solution) return standing;
    return follow(invocation, link, { campaign: standing.status.campaign, after: 0, until: "stopped" });
  };
  return report(invocation, await fromHubOrFolder(ref, env, watch, (recorded) => recorded));
};

async function latest(link: Link): Promise<Ref> {
  for (const index of ["live", "waiting", "all"] as const) {
    const [first] = await link.call("list", { index });
    if (first) return { id: first.campaign, folder: null };
  }
  throw new InputError("There is no campaign to watch. Start one with `kapso build`.");
}
