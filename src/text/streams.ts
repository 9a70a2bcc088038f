import { clipStart } from "./clip.ts";

const divider = "\n[standard error]\n";

/** The end of each stream, since a traceback on one can be far behind the last lines of the other. */
export function endOfBoth(stdout: string, stderr: string, maxLength: number): string {
  if (!stdout || !stderr) return clipStart(stdout || stderr, maxLength);
  const room = maxLength - divider.length;
  const errors = clipStart(stderr, Math.max(Math.floor(room / 2), room - stdout.length));
  return clipStart(stdout.trimEnd(), room - errors.length) + divider + errors;
}

/** Shortens an output that `endOfBoth` may have made, and keeps the end of both streams. */
export function shortenOutput(output: string, maxLength: number): string {
  const at = output.lastIndexOf(divider);
  return at < 0
    ? clipStart(output, maxLength)
    : endOfBoth(output.slice(0, at), output.slice(at + divider.length), maxLength);
}
