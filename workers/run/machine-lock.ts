/** A worker's machine. Runs share it, unless an exclusive evaluation has it to itself. */
export interface MachineLock {
  share(): Promise<LockHandle>;
  /** Waits for the other runs to leave, and lets no new one in meanwhile. */
  takeAll(): Promise<LockHandle>;
}

export interface LockHandle {
  leave(): void;
  /** Gives the seat up while the run only waits, as it does for its own evaluation. */
  aside<T>(wait: () => Promise<T>): Promise<T>;
}

export function openMachineLock(): MachineLock {
  const line: { exclusive: boolean; admit(): void }[] = [];
  const holders = { count: 0, exclusive: false };

  function admitNext(): void {
    for (let [next] = line; next && (holders.count === 0 || !(holders.exclusive || next.exclusive)); [next] = line) {
      line.shift();
      holders.count += 1;
      holders.exclusive = next.exclusive;
      next.admit();
    }
  }

  function enter(exclusive: boolean): Promise<void> {
    return new Promise((admit) => {
      line.push({ exclusive, admit });
      admitNext();
    });
  }

  async function take(exclusive: boolean): Promise<LockHandle> {
    await enter(exclusive);
    let state: "seated" | "aside" | "left" = "seated";
    const rise = (next: typeof state): void => {
      if (state === "seated") holders.count -= 1;
      state = next;
      admitNext();
    };
    return {
      leave: () => rise("left"),
      async aside(wait) {
        if (state !== "seated") return wait();
        rise("aside");
        return wait().finally(async () => {
          await enter(exclusive);
          const hasLeft = state === "left";
          state = "seated";
          if (hasLeft) rise("left");
        });
      },
    };
  }

  return { share: () => take(false), takeAll: () => take(true) };
}
