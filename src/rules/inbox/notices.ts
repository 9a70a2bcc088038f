import type { Campaign } from "../../model/campaign.ts";
import { type Decision, record, refuse } from "../../model/decision.ts";
import { isLive, type RunId, refuseStale } from "../../model/run-id.ts";

export type Notify = { type: "Notify"; run: RunId; message: string };

const maxNotices = 1000;

/** From the third notice within a minute on, they share one message. */
const flood = { after: 2, withinMs: 60_000 };

export function notify(campaign: Campaign, { run, message }: Notify, now: number): Decision {
  if (!isLive(campaign, run)) return refuseStale(run);
  const notices = campaign.items.filter((item) => item.kind === "notice");
  if (notices.length >= maxNotices) {
    return refuse(
      "too_many",
      `This campaign has sent ${maxNotices} notices, which is the limit. Put it in your report.`,
    );
  }
  const recent = notices.filter(({ openedAt, muted }) => !muted && now - openedAt < flood.withinMs);
  const foldedInto =
    recent.length < flood.after || campaign.muted ? null : (recent.at(-1)?.foldedInto ?? campaign.items.length + 1);
  const content = { kind: "notice", message, foldedInto, muted: campaign.muted } as const;
  return record({ type: "ItemOpened", content, session: run.task, waits: false, mentionsOwner: false });
}
