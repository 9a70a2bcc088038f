import { mask } from "../../lib/secrets/mask.ts";
import { clipStart } from "../../lib/text/clip.ts";
import type { SessionEnding } from "../../src/engine/closing.ts";
import type { Session } from "../../src/model/tasks.ts";
import { maskedFault } from "../run/masked-fault.ts";
import type { Supervised } from "./supervise-agent.ts";

/** Decides whether a run's ending counts against the experiment or is an infrastructure fault. */
export function endingOf(
  { ending, acted, stoppedFor }: Supervised,
  session: Session,
  secrets: string[],
): SessionEnding {
  switch (ending.kind) {
    case "finished":
      return ending;
    case "fault":
      // Its work is about to be saved, so nothing that it did goes unrecorded.
      return {
        kind: "fault",
        fault: maskedFault({ ...ending.fault, retryAt: ending.retryAt }, secrets),
        mayHaveActed: false,
      };
    case "stopped": {
      if (stoppedFor === "claim" || stoppedFor === "grace") return { kind: "interrupted" };
      const error = `The campaign's ${stoppedFor === "time" ? "time" : "cost"} budget ran out.`;
      return { kind: "failed", failure: { exit: "timeout", error } };
    }
    case "error":
    case "refused": {
      const error = clipStart(mask(ending.error, secrets), 2000);
      if (acted || !session.save) return { kind: "failed", failure: { exit: ending.kind, error } };
      // The conversation never resumed, so its pending reply must not be consumed.
      return { kind: "fault", fault: { kind: "program", cause: error, fix: null }, mayHaveActed: false };
    }
  }
}
