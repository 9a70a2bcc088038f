import type { JSX } from "preact";
import { Dialog } from "../parts/dialog.tsx";
import { keysAreOn, turnKeys } from "../parts/keys.ts";

const keys: [keys: string, does: string][] = [
  ["j k", "Next and previous card"],
  ["l", "Into the list of what is coming"],
  ["a", "Approve, Done, Retry or Extend"],
  ["t", "Allow for this turn"],
  ["d", "Deny or decline"],
  ["e", "Acknowledge"],
  ["1–9", "Choose an option"],
  ["r", "Write a reply. Enter sends it"],
  ["y Esc", "Confirm, or cancel"],
  ["x", "Select, in the inbox"],
  ["m", "Message the agent, in a conversation"],
  ["n", "New campaign, on the fleet"],
  ["g n", "Go to Needs you"],
  ["g i", "Go to the inbox"],
  ["g f", "Go to the fleet"],
];

export function Help({ onClose }: { onClose(): void }): JSX.Element {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <dl class="keys">
        {keys.map(([names, does]) => (
          <div key={names}>
            <dt>
              {names.split(" ").map((name) => (
                <kbd key={name}>{name}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
      <label class="check">
        <input
          type="checkbox"
          checked={keysAreOn.value}
          onChange={({ currentTarget }) => turnKeys(currentTarget.checked)}
        />
        Use these keys
      </label>
    </Dialog>
  );
}
