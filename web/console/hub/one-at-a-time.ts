const minRestMs = 250;
const maxRestMs = 2000;

/**
 * Coalesces calls: `work` never overlaps itself, and runs once more after the last call. It then pauses for twice as
 * long as the run took, so that a busy campaign cannot overload the hub or the page.
 */
export function oneAtATime(work: () => Promise<void>): () => void {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        const began = performance.now();
        await work();
        const restMs = Math.min(Math.max(2 * (performance.now() - began), minRestMs), maxRestMs);
        await new Promise((resolve) => setTimeout(resolve, restMs));
      }
    } finally {
      running = false;
    }
  };
}
