import { request, signedOut } from "./request.ts";

interface Listener {
  /** By the event's name. `id` is the event's own. */
  on: Record<string, (data: never, id: string) => void>;
  onLine?(isUp: boolean): void;
}

const retryMs = 1000;

/**
 * Follows a stream of server-sent events until the returned function is called, across restarts of the hub.
 * A hidden tab lets go of it, since a browser allows only six connections to one host.
 */
export function listen(path: string, { on, onLine }: Listener): () => void {
  let source: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function close(): void {
    clearTimeout(timer);
    source?.close();
  }

  function open(): void {
    close();
    if (document.hidden || signedOut.peek()) return;
    source = new EventSource(path);
    source.onopen = () => onLine?.(true);
    source.onerror = () => {
      close();
      onLine?.(false);
      // An EventSource does not say why it failed, and a plain request finds out whether we are signed out.
      request("/api/me").catch(() => {});
      timer = setTimeout(open, retryMs * (1 + Math.random()));
    };
    for (const [name, hear] of Object.entries(on)) {
      source.addEventListener(name, ({ data, lastEventId }) => hear(JSON.parse(data) as never, lastEventId));
    }
  }

  open();
  document.addEventListener("visibilitychange", open);
  return () => {
    document.removeEventListener("visibilitychange", open);
    close();
  };
}
