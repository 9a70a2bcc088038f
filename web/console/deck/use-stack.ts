import { computed } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { inbox, readFurther } from "../hub/fleet.ts";
import { request, send } from "../hub/request.ts";
import { drafts } from "./drafts.ts";
import { openStack, type Source, type Stack } from "./stack.ts";

const wholeInbox: Pick<Source, "items" | "beyond" | "readFurther"> = {
  items: computed(() => inbox.value?.items ?? []),
  beyond: computed(() => (inbox.value?.next_cursor ? Math.max(1, inbox.value.total - inbox.value.items.length) : 0)),
  readFurther,
};

/** A stack of these items, or else of the person's whole inbox. */
export function useStack(items?: Source["items"]): Stack {
  const stack = useMemo(
    () =>
      openStack({
        ...(items ? { items, beyond: computed(() => 0), readFurther: () => {} } : wholeInbox),
        look: (id) => request(`/api/inbox/${encodeURIComponent(id)}`),
        send,
        hasDraft: (id) => Boolean(drafts.get(id)?.trim()),
      }),
    [items],
  );
  useEffect(() => stack.close, [stack]);
  return stack;
}
