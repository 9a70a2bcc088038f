import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Action, ApiItem, ItemActed } from "../../../src/views/api-shapes.ts";
import { Actions } from "../deck/actions.tsx";
import { Card, ItemSummary } from "../deck/card.tsx";
import { toneOf } from "../deck/kinds.ts";
import { Verdict } from "../deck/verdict.tsx";
import { send } from "../hub/request.ts";
import { Pill } from "../parts/notes.tsx";
import { Ago } from "../parts/time.tsx";

interface Props {
  item: ApiItem;
  opened: boolean;
  ticked: boolean;
  onOpen(): void;
  onTick(): void;
  onChange(): void;
}

/** A row of the history, which opens into the item's card. */
export function Entry({ item, opened, ticked, onOpen, onTick, onChange }: Props): JSX.Element {
  const row = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => void (opened && row.current?.focus()), [opened]);
  const act = async (action: Action): Promise<string> => (await send<ItemActed>(action).finally(onChange)).said;

  return (
    <li class="entry">
      <label class="tick">
        <input
          type="checkbox"
          aria-label={`Select ${item.campaign} #${item.number}`}
          checked={ticked && canDelete(item)}
          disabled={!canDelete(item)}
          onChange={onTick}
        />
      </label>
      <button type="button" class="line" ref={row} aria-expanded={opened} onClick={onOpen}>
        <ItemSummary item={item} />
        <Pill tone={toneOf(item)}>{item.state_words}</Pill>
        <Ago at={item.opened_at} />
      </button>
      {opened && (
        <Card item={item}>
          {item.state !== "open" && <Verdict item={item} />}
          <Actions item={item} act={act} />
        </Card>
      )}
    </li>
  );
}

export function canDelete({ actions }: ApiItem): boolean {
  return actions.some(({ act }) => act === "delete");
}
