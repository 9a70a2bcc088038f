import { FaultError } from "../../lib/errors/fault.ts";
import { mask } from "../../lib/secrets/mask.ts";
import { clipStart } from "../../lib/text/clip.ts";
import { shellWord } from "../../lib/text/shell-word.ts";

const maxComplaint = 2000;

/** The hub did not take a save, so the run's folder holds the only copy. */
export class SessionPushError extends FaultError {
  override readonly name = "SessionPushError";
  readonly folder: string;
  /** A shell line that brings the work to the campaign's folder, once the cause is mended. */
  readonly rescue: string;

  constructor(complaint: string, { folder, branch, command }: { folder: string; branch: string; command: string[] }) {
    const rescue = command.map(shellWord).join(" ");
    super({
      kind: "save",
      cause: `the hub did not take the session's work: ${complaint}`,
      fix: `The work is kept in ${folder}. Mend the cause, then put it on the branch ${branch} with:\n${rescue}`,
    });
    this.folder = folder;
    this.rescue = rescue;
  }
}

export function commitFault(complaint: string, clone: string): FaultError {
  return new FaultError({
    kind: "save",
    cause: `the session's work could not be committed: ${complaint}`,
    fix: `Its files are kept in ${clone}. Mend the cause, then resume the campaign.`,
  });
}

/** Masked before it is cut, or the cut could leave a part of a secret that no longer matches. */
export function complaintOf(error: unknown, secrets: string[]): string {
  return clipStart(mask(error instanceof Error ? error.message : String(error), secrets), maxComplaint);
}
