import { request, signedOut } from "./request.ts";

interface Listener {
  /** Handlers by event name. */
  on: Record<string, (data: never, id: string) => void>;
  onConnection?(isUp: boolean): void;
}

const retryMs = 1000;

/**
 * Follows a stream of server-sent events until the returned function is called, across restarts of the hub. A hidden
 * tab closes it, since a browser allows only six connections to one host.
 */
export function listen(path: string, { on, onConnection }: Listener): () => void {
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
    source.onopen = () => onConnection?.(true);
    source.onerror = () => {
      close();
      onConnection?.(false);
      // An EventSource does not say why it failed, and a plain request finds out whether we are signed out.
      request("/api/me").catch(() => {});
      timer = setTimeout(open, retryMs * (1 + Math.random()));
    };
    for (const [name, handler] of Object.entries(on)) {
      source.addEventListener(name, ({ data, lastEventId }) => handler(JSON.parse(data) as never, lastEventId));
    }
  }

  open();
  document.addEventListener("visibilitychange", open);
  return () => {
    document.removeEventListener("visibilitychange", open);
    close();
  };
}
