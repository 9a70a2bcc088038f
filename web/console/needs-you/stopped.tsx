import { CircleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Fleet } from "../../../src/views/api-shapes.ts";
import type { Stack } from "../deck/stack.ts";
import { Button } from "../parts/button.tsx";
import { Section } from "../parts/page.tsx";
import { Ago } from "../parts/time.tsx";

interface Props {
  rows: Fleet["stopped"];
  /** The fleet holds only the first rows. The deck has them all. */
  total: number;
  stack: Stack;
}

const atFirst = 8;

export function Stopped({ rows, total, stack }: Props): JSX.Element {
  const [all, setAll] = useState(false);

  async function bringUp(item: string): Promise<void> {
    await stack.jump(item);
    document.getElementById("deck")?.focus();
  }

  return (
    <Section title="Stopped" aside={total || undefined}>
      {rows.length === 0 && <p class="none">No work has failed or been denied.</p>}
      <ul class="list">
        {(all ? rows : rows.slice(0, atFirst)).map(({ title, cause, item, at }) => {
          const content = (
            <>
              <span class="kind-mark bad">
                <CircleAlert size={16} />
              </span>
              <span class="two-lines">
                <span>{title}</span>
                <small>{cause}</small>
              </span>
              {at && <Ago at={at} />}
            </>
          );
          return (
            <li key={item ?? title}>
              {item ? (
                <button type="button" class="line" onClick={() => bringUp(item)}>
                  {content}
                </button>
              ) : (
                <Link class="line" href="/fleet">
                  {content}
                </Link>
              )}
            </li>
          );
        })}
      </ul>
      {!all && rows.length > atFirst && <Button onPress={() => setAll(true)}>Show {rows.length - atFirst} more</Button>}
    </Section>
  );
}
