import { withHub } from "../hub-client/hub-client.ts";
import { findRef } from "../hub-client/refs.ts";
import { follow, report } from "../terminal/follow.ts";
import type { Run } from "../terminal/invocation.ts";

/** `stop` and `pause`. Both return once the live runs have saved. */
export function halt(type: "Stop" | "Pause"): Run {
  return async (invocation) => {
    const campaign = await findRef(invocation.words[0] ?? null);
    const standing = await withHub(invocation.env, "terminal", async (hub) => {
      const { status, after } = await hub.call("halt", { campaign, type });
      return follow(invocation, hub, { campaign: status.campaign, after, until: "stopped" });
    });
    return report(invocation, standing);
  };
}
