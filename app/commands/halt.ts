import { withHub } from "../hub-client/hub-client.ts";
import { findRef } from "../hub-client/refs.ts";
import { follow, report } from "../terminal/follow.ts";
import type { Run } from "../terminal/invocation.ts";

/** `stop` and `pause`. Both return once the live runs have saved. */
export function halt(operation: "stop_campaign" | "pause_campaign"): Run {
  return async (invocation) => {
    const campaign = await findRef(invocation.words[0] ?? null);
    const standing = await withHub(invocation.env, "terminal", async (hub) => {
      const { id, status } = await hub.call(operation, { id: await hub.idOf(campaign) });
      return follow(invocation, hub, { id, after: status.version, until: "stopped" });
    });
    return report(invocation, standing);
  };
}
