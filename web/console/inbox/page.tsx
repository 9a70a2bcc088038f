import { Inbox } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Fleet, History } from "../../../src/views/api-shapes.ts";
import { scoped } from "../hub/fleet.ts";
import { readPages, withoutRepeats } from "../hub/request.ts";
import { useAnswer } from "../hub/use-answer.ts";
import { Button } from "../parts/button.tsx";
import { EveryoneSwitch } from "../parts/everyone-switch.tsx";
import { useKeys } from "../parts/keys.ts";
import { Empty, Pending } from "../parts/notes.tsx";
import { Page, Section } from "../parts/page.tsx";
import { Entry } from "./entry.tsx";
import { Selection } from "./selection.tsx";

const states = ["open", "answered", "declined", "approved", "denied", "expired", "acknowledged", "closed"];

export function InboxPage({ fleet }: { fleet: Fleet }): JSX.Element {
  const [state, setState] = useState("");
  const [count, setCount] = useState(1);
  const [changes, setChanges] = useState(0);
  const [opened, setOpened] = useState<string | null>(null);
  const [ticked, setTicked] = useState<string[]>([]);
  const refresh = (): void => setChanges((before) => before + 1);

  const { total, unread, items: open } = fleet.inbox;
  const version = [count, changes, total, unread, open.map(({ id }) => id)].join();
  const path = scoped("/api/inbox/history", { state, limit: 50 });
  const { answer: pages, problem } = useAnswer(path, version, (first) => readPages<History>(first, count));
  const items = withoutRepeats(pages?.flatMap((page) => page.items) ?? []);
  const hasOlder = Boolean(pages?.at(-1)?.next_cursor);

  const step = (by: number) => () => setOpened(items[items.findIndex(({ id }) => id === opened) + by]?.id ?? opened);
  const tick = (id: string): void =>
    setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
  useKeys({ j: step(1), k: step(-1), x: () => opened && tick(opened) });

  const filter = (
    <select aria-label="State" value={state} onChange={({ currentTarget }) => setState(currentTarget.value)}>
      <option value="">Every state</option>
      {states.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Page title="Inbox" lead={`${total} open, ${unread} unread`} tools={<EveryoneSwitch />}>
      <Section title="History" tools={filter}>
        {!pages && <Pending problem={problem} />}
        <Selection items={items} ticked={ticked} setTicked={setTicked} onChange={refresh} />
        {pages && items.length === 0 && !hasOlder && (
          <Empty icon={Inbox} title={state ? `Nothing is ${state}` : "The inbox is empty"}>
            <p>Every request, question, notice and decision is kept here, with what came of it.</p>
          </Empty>
        )}
        <ul class="list">
          {items.map((item) => (
            <Entry
              key={item.id}
              item={item}
              opened={item.id === opened}
              ticked={ticked.includes(item.id)}
              onOpen={() => setOpened(item.id === opened ? null : item.id)}
              onTick={() => tick(item.id)}
              onChange={refresh}
            />
          ))}
        </ul>
        {hasOlder && <Button onPress={() => setCount(count + 1)}>Show older</Button>}
      </Section>
    </Page>
  );
}
