import { steersPrograms } from "../../lib/secrets/steering-names.ts";
import { oneLine } from "../../lib/text/clip.ts";
import type { ItemJson } from "../../src/views/shapes.ts";
import { action, type ItemVerb } from "./actions.ts";
import type { Audience } from "./audience.ts";
import type { Button } from "./card.ts";

type Choice = [label: string, verb: ItemVerb, style?: Button["style"]];

const approve: Choice = ["Approve", "approve", "primary"];
const deny: Choice = ["Deny", "deny", "danger"];
const decline: Choice = ["Decline", "decline"];
const acknowledge: Choice = ["Acknowledge", "ack"];

/** `place` is set on a card of the deck, which has no thread to reply in. */
export function itemButtons(item: ItemJson, audience: Audience, place = ""): Button[] {
  return choicesOn(item, audience, place !== "").map((choice) => itemButton(item, choice, place));
}

export function itemButton(
  { campaign, number }: Pick<ItemJson, "campaign" | "number">,
  [label, verb, style]: Choice,
  place = "",
): Button {
  return { label, action: action("item", verb, campaign, number, place), style };
}

function choicesOn(item: ItemJson, audience: Audience, inDeck: boolean): Choice[] {
  if (item.state !== "open") return inDeck && item.not_resumed ? [["Retry", "retry", "primary"]] : [];
  const choices = choicesOfKind(item, audience, inDeck);
  if (!inDeck) return choices;
  if (["request", "question", "notice"].includes(item.kind)) choices.push(["Reply", "reply"]);
  if (!["tool_call", "job_start", "access"].includes(item.kind)) choices.push(["Delete", "delete"]);
  return choices;
}

function choicesOfKind(item: ItemJson, { enterValue }: Audience, inDeck: boolean): Choice[] {
  switch (item.kind) {
    case "request": {
      const entering: Choice[] = [
        ["Enter value", "value"],
        ["Keep for this project", "value-project"],
      ];
      return [["Done", "done", "primary"], ...(enterValue && canBeEntered(item.key) ? entering : []), decline];
    }
    case "question":
      return [...item.options.map((option, index): Choice => [oneLine(option, 70), `option-${index}`]), decline];
    case "notice":
      return inDeck ? [acknowledge] : [];
    case "tool_call":
      return item.similar === null ? [approve, deny] : [approve, ["Allow for this turn", "approve-turn"], deny];
    case "job_start":
    case "access":
      return [approve, deny];
    case "failed":
      return [
        ["Retry", "retry", "primary"],
        ...(item.transcript_gone ? [["New session", "new-session"] as Choice] : []),
        ["Start over", "start-over"],
        acknowledge,
      ];
    case "denied":
      return [acknowledge];
    case "budget":
      return [
        ["Extend", "approve", "primary"],
        ["Finish", "ack"],
      ];
  }
}

function canBeEntered(key: string): boolean {
  const name = /^env:\s*([A-Za-z_]\w{0,127})$/.exec(key)?.[1];
  return name !== undefined && !steersPrograms(name);
}
