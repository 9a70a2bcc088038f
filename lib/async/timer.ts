/** The longest delay that setTimeout accepts. With a longer one it fires at once. */
const maxMs = 2 ** 31 - 1;

/** Like setTimeout, for any length of time. Returns a function that cancels it. */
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
