/** A read-write lock on the worker's machine. Runs share it, and an exclusive evaluation takes it alone. */
export interface MachineLock {
  share(): Promise<LockHandle>;
  /** Waits for the other runs to release it, and blocks new ones meanwhile. */
  takeAll(): Promise<LockHandle>;
}

export interface LockHandle {
  leave(): void;
  /** Releases the lock while the run only waits, as for its own evaluation, and then takes it again. */
  releaseDuring<T>(wait: () => Promise<T>): Promise<T>;
}

export function openMachineLock(): MachineLock {
  const queue: { exclusive: boolean; grant(): void }[] = [];
  const holders = { count: 0, exclusive: false };

  function grantNext(): void {
    for (let [next] = queue; next && (holders.count === 0 || !(holders.exclusive || next.exclusive)); [next] = queue) {
      queue.shift();
      holders.count += 1;
      holders.exclusive = next.exclusive;
      next.grant();
    }
  }

  function acquire(exclusive: boolean): Promise<void> {
    return new Promise((grant) => {
      queue.push({ exclusive, grant });
      grantNext();
    });
  }

  async function take(exclusive: boolean): Promise<LockHandle> {
    await acquire(exclusive);
    let state: "held" | "paused" | "released" = "held";
    const releaseAs = (next: typeof state): void => {
      if (state === "held") holders.count -= 1;
      state = next;
      grantNext();
    };
    return {
      leave: () => releaseAs("released"),
      async releaseDuring(wait) {
        if (state !== "held") return wait();
        releaseAs("paused");
        return wait().finally(async () => {
          await acquire(exclusive);
          const wasReleased = state === "released";
          state = "held";
          if (wasReleased) releaseAs("released");
        });
      },
    };
  }

  return { share: () => take(false), takeAll: () => take(true) };
}
