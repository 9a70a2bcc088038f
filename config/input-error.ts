/** A mistake that a person made and can mend. Its message gives the place, the cause and the fix. */
export class InputError extends Error {
  override readonly name = "InputError";
}
