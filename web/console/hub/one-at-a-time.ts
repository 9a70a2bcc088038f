const minRestMs = 250;
const maxRestMs = 2000;

/**
 * However often it is asked for, `work` runs once at a time, and once more after the last asking.
 * It rests twice as long as a run took, so that a busy campaign cannot keep the hub or the page occupied.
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
