import { InputError } from "../../lib/errors/input-error.ts";
import type { Refusal } from "../model/decision.ts";

/** A refusal as an error, to be shown to the person who caused it. */
export class Refused extends InputError {
  readonly code: Refusal["code"];
  /** Whether an earlier delivery of the same act was already refused. */
  readonly repeated: boolean;

  constructor({ code, message }: Refusal, repeated = false) {
    super(message);
    this.code = code;
    this.repeated = repeated;
  }
}

type WithRefusal = { refusal: Refusal; repeated?: boolean };

export function accepted<T extends object>(result: T): Exclude<T, WithRefusal> {
  if (!("refusal" in result)) return result as Exclude<T, WithRefusal>;
  const { refusal, repeated } = result as WithRefusal;
  throw new Refused(refusal, repeated);
}
