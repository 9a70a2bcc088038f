import type { ComponentChildren, JSX } from "preact";
import type { ApiItem } from "../../../src/views/api-shapes.ts";
import { drafts } from "./drafts.ts";
import { toneOf } from "./kinds.ts";

const doors: Record<string, string> = { slack: "in Slack", discord: "in Discord", console: "in the console" };

interface Props {
  item: ApiItem;
  /** What the hub said to this person's own act. */
  said?: string | null;
  overtaken?: boolean;
  children?: ComponentChildren;
}

/** How an item was settled, and what follows from it. */
export function Verdict({ item, said, overtaken = false, children }: Props): JSX.Element {
  const unsent = overtaken && drafts.get(item.id)?.trim();
  return (
    <div class={`verdict ${overtaken ? "answer" : toneOf(item)}`}>
      <div>
        <strong>{headline(item, overtaken)}</strong>
        <p>{item.happening ?? said}</p>
        {unsent && <p>What you typed was not sent: “{unsent}”</p>}
      </div>
      {children}
    </div>
  );
}

export function headline({ state, state_words, settled_by, door }: ApiItem, overtaken: boolean): string {
  if (state === "expired") return "Its deadline passed";
  if (overtaken && settled_by) return `Already ${state} by ${settled_by} ${doors[door ?? ""] ?? ""}`.trim();
  return state_words.charAt(0).toUpperCase() + state_words.slice(1);
}
