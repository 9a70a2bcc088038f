import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../lib/text/clip.ts";
import type { ApiItem, Deleted } from "../../../src/views/api-shapes.ts";
import { request } from "../hub/request.ts";
import { Button } from "../parts/button.tsx";
import { Confirm } from "../parts/confirm.tsx";
import { Said } from "../parts/notes.tsx";
import { useSending } from "../parts/use-sending.ts";
import { canDelete } from "./entry.tsx";

interface Props {
  items: ApiItem[];
  ticked: string[];
  setTicked(ids: string[]): void;
  onChange(): void;
}

/** The most that one request may delete. */
const batch = 200;

/** The bar over the history that deletes what is ticked. */
export function Selection({ items, ticked, setTicked, onChange }: Props): JSX.Element {
  const { busy, outcome, attempt } = useSending();
  const [asking, setAsking] = useState(false);
  const all = items.filter(canDelete);
  const chosen = all.filter(({ id }) => ticked.includes(id));
  const awaited = chosen.filter(({ state, group }) => state === "open" && group === "answer").length;

  async function remove(): Promise<string> {
    const refusals: string[] = [];
    for (let from = 0; from < chosen.length; from += batch) {
      const ids = chosen.slice(from, from + batch).map(({ id }) => id);
      const { refused } = await request<Deleted>("/api/inbox/delete", "POST", { ids, confirmed: asking });
      refusals.push(...refused.map(({ error }) => error));
    }
    setAsking(false);
    setTicked([]);
    onChange();
    const said = `Deleted ${plural(chosen.length - refusals.length, "item")}.`;
    if (refusals.length > 0) throw new Error([said, ...refusals].join("\n"));
    return said;
  }

  return (
    <div class="selection">
      {all.length > 0 && (
        <div class="buttons">
          <label class="check">
            <input
              type="checkbox"
              checked={chosen.length === all.length}
              indeterminate={chosen.length > 0 && chosen.length < all.length}
              onChange={({ currentTarget }) => setTicked(currentTarget.checked ? all.map(({ id }) => id) : [])}
            />
            {chosen.length > 0 ? `${chosen.length} selected` : "Select all"}
          </label>
          {chosen.length > 0 && !asking && (
            <Button look="danger" off={busy} onPress={() => (awaited > 0 ? setAsking(true) : attempt(remove))}>
              Delete selected
            </Button>
          )}
        </div>
      )}
      {asking && (
        <Confirm
          question={`An agent still waits on ${awaited} of these. Deleting an open question or request declines it, and the agent goes on without.`}
          confirmLabel="Delete"
          off={busy}
          onYes={() => attempt(remove)}
          onNo={() => setAsking(false)}
        />
      )}
      <Said outcome={outcome} />
    </div>
  );
}
