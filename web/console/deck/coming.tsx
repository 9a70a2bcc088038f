import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { useKeys } from "../parts/keys.ts";
import { LongList } from "../parts/long-list.tsx";
import { Gist } from "./card.tsx";
import type { Stack } from "./stack.ts";

export function Coming({ stack }: { stack: Stack }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useKeys({ l: () => box.current?.querySelector<HTMLElement>("[role=listbox]")?.focus() });
  return (
    <div class="coming" ref={box}>
      <h2>Coming up</h2>
      <LongList
        label="Coming up"
        rows={stack.cards.value}
        rowHeight={52}
        tall={7}
        chosen={stack.place.value}
        idOf={({ id }) => `card-${id}`}
        onChoose={({ id }) => stack.jump(id)}
        onNearEnd={stack.readFurther}
      >
        {(item) => <Gist item={item} />}
      </LongList>
    </div>
  );
}
