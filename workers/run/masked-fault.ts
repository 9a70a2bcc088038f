import type { Fault } from "../../lib/errors/fault.ts";
import { mask } from "../../lib/secrets/mask.ts";
import { clip } from "../../lib/text/clip.ts";

/** A fault may quote a program's output, so it is masked before it is stored or shown. */
export function maskedFault({ cause, fix, ...rest }: Fault, secrets: string[]): Fault {
  return { ...rest, cause: clip(mask(cause, secrets), 4000), fix: fix && clip(mask(fix, secrets), 4000) };
}
