/** Under npm and npx one Ctrl-C arrives twice: from the terminal, and passed on. */
const echoMs = 1000;

/** Calls back at the first Ctrl-C or SIGTERM. A later one leaves at once. Returns the way to stop listening. */
export function onInterruption(first: () => void): () => void {
  let firstAt: number | null = null;
  const onSignal = (): void => {
    if (firstAt !== null && Date.now() - firstAt > echoMs) process.exit(130);
    if (firstAt !== null) return;
    firstAt = Date.now();
    first();
  };
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  return () => process.off("SIGINT", onSignal).off("SIGTERM", onSignal);
}
