/** Does work now and then, never two at once, without keeping the process alive. Returns the way to stop. */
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
