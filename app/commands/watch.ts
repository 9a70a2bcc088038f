import { InputError } from "../../config/input-error.ts";
import type { Ref } from "../link/calls.ts";
import { type Link, withHub } from "../link/link.ts";
import { findRef, orFromFolder } from "../link/refs.ts";
import { follow, report } from "../terminal/follow.ts";
import type { Run } from "../terminal/invocation.ts";

export const run: Run = async (invocation) => {
  const { words, env } = invocation;
  const ref = await findRef(words[0] ?? null);
  const watched = withHub(env, "terminal", async (link) => {
    const standing = await link.call("status", { campaign: ref ?? (await latest(link)) });
    if (standing.solution) return standing;
    return follow(invocation, link, { campaign: standing.status.campaign, after: 0, until: "stopped" });
  });
  return report(invocation, await orFromFolder(ref, env, watched, (recorded) => recorded));
};

async function latest(link: Link): Promise<Ref> {
  for (const index of ["live", "waiting", "all"] as const) {
    const [first] = await link.call("list", { index });
    if (first) return { id: first.campaign, folder: null };
  }
  throw new InputError("There is no campaign to watch. Start one with `kapso build`.");
}
