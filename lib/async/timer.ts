/** The longest delay that setTimeout takes. Past it, it fires at once. */
const maxMs = 2 ** 31 - 1;

/** Like setTimeout, for any length of time. Returns the way to cancel it. */
export function after(ms: number, act: () => void): () => void {
  let cancel = (): void => clearTimeout(timer);
  const timer = setTimeout(
    () => {
      if (ms > maxMs) cancel = after(ms - maxMs, act);
      else act();
    },
    Math.min(ms, maxMs),
  );
  return () => cancel();
}
