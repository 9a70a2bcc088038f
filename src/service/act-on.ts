import { InputError } from "../../lib/errors/input-error.ts";
import { oneLine } from "../../lib/text/clip.ts";
import type { Campaign } from "../model/campaign.ts";
import { subjectOf } from "../model/items.ts";
import { alreadySettled, noSuchItem, wrongKind } from "../rules/inbox/refusals.ts";
import { plainReply } from "../rules/inbox/replies.ts";
import type { Caller } from "../rules/policy/rights.ts";
import { describeAnswer, describeResume } from "../views/resume-words.ts";
import { answer } from "./answer.ts";
import type { ItemAct } from "./item-act.ts";
import { Refused } from "./refused.ts";
import type { Done, Service } from "./service.ts";

/** `said` tells the person what came of it. After a fresh retry, `campaign` is the new one. */
export type Acted = Done & { said: string };

const snoozeMs = 4 * 3600_000;

export async function actOn(service: Service, caller: Caller, id: string, item: number, act: ItemAct): Promise<Acted> {
  const before = await service.campaign(caller, id);
  const found = before.items[item - 1];
  if (!found) throw new Refused(noSuchItem(before, item).refusal);
  const name = `${before.id} #${item}`;
  const saying = async (done: Promise<Done>, say: string | ((done: Done) => string)): Promise<Acted> => ({
    ...(await done),
    said: typeof say === "string" ? say : say(await done),
  });

  switch (act.act) {
    case "reply":
      return saying(answer(service, caller, id, { ...act, item }), describeAnswer);
    case "decline":
      return saying(
        service.act(caller, id, plainReply(item, "declined")),
        `Declined ${name}. The agent goes on without it.`,
      );
    case "approve": {
      const verdict = service.act(caller, id, {
        type: "Verdict",
        item,
        approve: true,
        reason: "",
        forTurn: act.forTurn,
      });
      return saying(
        verdict,
        found.kind === "budget" ? describeResume : `Approved ${name}: ${oneLine(subjectOf(found), 100)}`,
      );
    }
    case "deny":
      return saying(
        service.act(caller, id, { type: "Verdict", item, approve: false, reason: act.reason, forTurn: false }),
        `Denied ${name}.`,
      );
    case "ack":
      return saying(service.act(caller, id, { type: "Acknowledge", item }), `Acknowledged ${name}.`);
    case "snooze":
      return saying(
        service.act(caller, id, { type: "Snooze", item, forMs: snoozeMs }),
        "The next reminder comes in 4 hours.",
      );
    case "delete":
      return saying(
        service.act(caller, id, { type: "Delete", items: [item], confirmed: act.confirmed }),
        `Deleted ${name}.`,
      );
    case "read":
      await service.markRead(caller, before.id, item);
      return { campaign: before, entries: [], repeated: false, said: `Marked ${name} as read.` };
    case "retry":
      if (found.kind !== "failed") throw new Refused(wrongKind(before, found, "retried").refusal);
      if (found.state !== "open") throw new Refused(alreadySettled(before, found).refusal);
      return retry(service, caller, before, act.how);
  }
}

/** Goes back into the step that failed, or with `fresh` launches the brief anew from its base. */
export async function retry(
  service: Service,
  caller: Caller,
  campaign: Campaign,
  how: "same" | "fresh" | "new-session",
): Promise<Acted> {
  if (how !== "fresh") {
    const done = await service.act(caller, campaign.id, {
      type: "Resume",
      terms: null,
      newSession: how === "new-session",
    });
    return { ...done, said: describeResume(done) };
  }
  if (!campaign.stop) throw new InputError(`${campaign.id} is still running. Stop it before you start over.`);
  // Settling the item comes first, so that two people who press at once start one campaign.
  const failed = campaign.items.findLast(({ kind, state }) => kind === "failed" && state === "open");
  if (failed) {
    await service.act(caller, campaign.id, { type: "Acknowledge", item: failed.number, reason: "Started over." });
  }
  const fresh = await service.startOver(caller, campaign.id);
  return { campaign: fresh, entries: [], repeated: false, said: `Starting over as ${fresh.id}.` };
}

/** One act on several items of a campaign. With no campaign named, it is the only one that has items in the deck. */
export async function actOnEach(
  service: Service,
  caller: Caller,
  id: string | null,
  items: number[],
  act: ItemAct,
): Promise<Acted> {
  const campaign = id ?? (await soleInDeck(service, caller));
  if (act.act === "delete") {
    const done = await service.act(caller, campaign, { type: "Delete", items, confirmed: act.confirmed });
    return { ...done, said: `Deleted ${items.map((item) => `#${item}`).join(", ")}.` };
  }
  const all: Acted[] = [];
  for (const item of items) all.push(await actOn(service, caller, campaign, item, act));
  const last = all.at(-1);
  if (!last) throw new InputError("Name an item.");
  return { ...last, entries: all.flatMap(({ entries }) => entries), said: all.map(({ said }) => said).join("\n") };
}

async function soleInDeck(service: Service, caller: Caller): Promise<string> {
  const { cards } = await service.deck(caller, { offset: 0, limit: 50, everything: false });
  const [only, ...others] = new Set(cards.map(({ campaign }) => campaign.id));
  if (only && others.length === 0) return only;
  throw new InputError("Name the campaign too, like churn-7.1. `inbox` lists the items.");
}
