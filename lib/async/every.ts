/** Runs work on an interval, never overlapping, without keeping the process alive. Returns a function that stops it. */
export function every(ms: number, work: () => unknown, onError: (error: unknown) => void): () => void {
  let isWorking = false;
  const timer = setInterval(async () => {
    if (isWorking) return;
    isWorking = true;
    try {
      await work();
    } catch (error) {
      onError(error);
    }
    isWorking = false;
  }, ms).unref();
  return () => clearInterval(timer);
}
