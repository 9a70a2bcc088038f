import { oneLine } from "../../lib/text/clip.ts";
import type { ItemJson } from "../../src/items/kinds.ts";
import { rulesOf } from "../../src/items/kinds.ts";
import { isDecision } from "../../src/model/items.ts";
import { action, type ItemVerb } from "./actions.ts";
import type { Audience } from "./audience.ts";
import type { Button } from "./card.ts";

type Choice = [label: string, verb: ItemVerb, style?: Button["style"]];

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

function choicesOn(item: ItemJson, { enterValue }: Audience, inDeck: boolean): Choice[] {
  if (item.state !== "open") return inDeck && item.not_resumed ? [["Retry", "retry", "primary"]] : [];
  const choices = rulesOf(item)
    .choices(item)
    .filter(({ verb, onlyInDeck }) => (inDeck || !onlyInDeck) && (enterValue || !verb.startsWith("value")))
    .sort((a, b) => Number(a.onlyInDeck ?? false) - Number(b.onlyInDeck ?? false))
    .map(({ label, verb, style }): Choice => [oneLine(label, 70), verb, style]);
  return inDeck && !isDecision(item) ? [...choices, ["Delete", "delete"]] : choices;
}
