import { InputError } from "../../lib/errors/input-error.ts";
import type { Standing } from "../../src/views/updates.ts";
import type { HubClient } from "../hub-client/hub-client.ts";
import { findRef, fromHubOrFolder } from "../hub-client/refs.ts";
import { follow, report } from "../terminal/follow.ts";
import type { Run } from "../terminal/invocation.ts";

export const run: Run = async (invocation) => {
  const { words, env } = invocation;
  const ref = await findRef(words[0] ?? null);
  const watch = async (hub: HubClient): Promise<Standing> => {
    const standing = await hub.call("read_standing", { id: await (ref ? hub.idOf(ref) : latest(hub)) });
    if (standing.solution) return standing;
    return follow(invocation, hub, { id: standing.status.campaign, after: 0, until: "stopped" });
  };
  return report(invocation, await fromHubOrFolder(ref, env, watch, (recorded) => recorded));
};

async function latest(hub: HubClient): Promise<string> {
  for (const index of ["live", "waiting", "all"] as const) {
    const [first] = (await hub.call("list_statuses", { index })).campaigns;
    if (first) return first.campaign;
  }
  throw new InputError("There is no campaign to watch. Start one with `kapso build`.");
}
