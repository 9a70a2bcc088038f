import { randomUUID } from "node:crypto";

/** What people say to a live run, from `say` until the program has taken it or the run is over. */
export interface Messages {
  say(text: string): Promise<boolean>;
  /** Hands over what has waited, and from then on each message as it comes. */
  deliverTo(send: Send): void;
  settle(id: string, taken: boolean): void;
  /** Sends no more. One that is already with the program may still be taken. */
  refuseMore(): void;
  /** Gives up on all that were not taken. */
  close(): void;
}

type Send = (id: string, text: string) => void;

export function openMessages(): Messages {
  const unsettled = new Map<string, (taken: boolean) => void>();
  const waiting: [id: string, text: string][] = [];
  let send: Send | null = null;
  let open = true;

  function flush(): void {
    if (open && send) for (const [id, text] of waiting.splice(0)) send(id, text);
  }
  function settle(id: string, taken: boolean): void {
    unsettled.get(id)?.(taken);
    unsettled.delete(id);
  }
  return {
    async say(text) {
      if (!open) return false;
      const id = randomUUID();
      const taken = new Promise<boolean>((resolve) => unsettled.set(id, resolve));
      waiting.push([id, text]);
      flush();
      return taken;
    },
    deliverTo(sender) {
      send = sender;
      flush();
    },
    settle,
    refuseMore() {
      open = false;
    },
    close() {
      open = false;
      for (const id of unsettled.keys()) settle(id, false);
    },
  };
}
