import type { Card } from "../cards/card.ts";
import type { Api } from "./api.ts";
import { renderCard } from "./render/card.ts";

/** Sets a person's Home tab. A press there names no channel, so the view carries that of their direct messages. */
export function showHome(api: Api, user: string, channel: string, card: Card): Promise<void> {
  return api.call(async (client) => {
    const view = { type: "home" as const, blocks: renderCard(card).blocks, private_metadata: channel };
    await client.views.publish({ user_id: user, view });
  });
}
