import type { Campaign } from "../campaign/campaign.ts";
import type { RunId } from "../campaign/claims.ts";
import { type Decision, record } from "../campaign/decision.ts";
import type { Event } from "../campaign/events.ts";
import { checkAsker } from "./requests.ts";
import { blockingItems } from "./waiting.ts";

export type Question = { type: "Question"; run: RunId; question: string; options: string[] };

/** The session stops as it does for a request. Unattended, the question is declined at once and the session goes on. */
export function askQuestion(campaign: Campaign, { run, question, options }: Question): Decision {
  const unheard = checkAsker(campaign, run);
  if (unheard) return unheard;
  const waits = !campaign.tools.unattended;
  const opened: Event = {
    type: "ItemOpened",
    content: { kind: "question", question, options },
    session: run.task,
    waits,
    mentionsOwner: waits && blockingItems(campaign).length === 0,
  };
  if (waits) return record(opened);
  return record(opened, {
    type: "ItemSettled",
    item: campaign.items.length + 1,
    state: "declined",
    reason: "The campaign is unattended.",
  });
}
