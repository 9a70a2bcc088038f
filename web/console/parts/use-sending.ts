import { useRef, useState } from "preact/hooks";
import { messageOf } from "../hub/request.ts";

export interface Outcome {
  text: string;
  refused: boolean;
}

interface Sending {
  busy: boolean;
  outcome: Outcome | null;
  /** Runs a request that returns a message to show, unless one is in progress. Resolves to whether it succeeded. */
  attempt(work: () => Promise<string>): Promise<boolean>;
}

export function useSending(): Sending {
  const [busy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<Outcome | null>(null);
  // State reaches a handler only at the next render, and a double click comes sooner.
  const inProgress = useRef(false);

  async function attempt(work: () => Promise<string>): Promise<boolean> {
    if (inProgress.current) return false;
    inProgress.current = true;
    setBusy(true);
    setOutcome(null);
    const result = await work().then(
      (text) => ({ text, refused: false }),
      (error) => ({ text: messageOf(error), refused: true }),
    );
    inProgress.current = false;
    setBusy(false);
    setOutcome(result);
    return !result.refused;
  }

  return { busy, outcome, attempt };
}
