import type { Fault } from "../src/campaign/runs.ts";
import { mask } from "../src/secrets/mask.ts";
import { clip } from "../src/text/clip.ts";

/** A fault quotes programs, and is about to be stored and shown. */
export function maskedFault({ cause, fix, ...rest }: Fault, secrets: string[]): Fault {
  return { ...rest, cause: clip(mask(cause, secrets), 4000), fix: fix && clip(mask(fix, secrets), 4000) };
}
