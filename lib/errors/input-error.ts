/** A mistake that a person made and can mend. Its message gives the place, the cause and the fix. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** Runs a reader that knows the cause and the fix of a mistake, and adds the place. */
export function at<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${place}: ${error.message}`) : error;
  }
}

/** What someone typed, made fit to repeat in a message: short, and on one line. */
export function quote(text: string): string {
  const characters = [...text.slice(0, 200).replace(/[\p{Cc}`]/gu, " ")];
  return `\`${characters.slice(0, 60).join("")}${characters.length > 60 ? "…" : ""}\``;
}
