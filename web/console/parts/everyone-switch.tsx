import type { JSX } from "preact";
import { everyone, showEveryone } from "../hub/fleet.ts";
import { me } from "../hub/session.ts";

/** An admin's switch between their own items and everyone's. */
export function EveryoneSwitch(): JSX.Element | null {
  return me.value?.sees_everyone ? (
    <label class="check">
      <input
        type="checkbox"
        checked={everyone.value}
        onChange={({ currentTarget }) => showEveryone(currentTarget.checked)}
      />
      Everyone’s items
    </label>
  ) : null;
}
