import { InputError, quote } from "../errors/input-error.ts";
import { suggest } from "../errors/nearest.ts";

/** Reads one of a few words, whatever its case and whether its parts are joined by `-`, `_` or a space. */
export function readChoice<const T extends string>(
  written: string,
  choices: readonly T[],
  synonyms: Record<string, NoInfer<T>> = {},
): T {
  const word = written.normalize("NFKC").trim().toLowerCase().replace(/[_\s]/g, "-");
  const choice = Object.hasOwn(synonyms, word) ? synonyms[word] : choices.find((known) => known === word);
  if (choice) return choice;
  throw new InputError(`${quote(written)} is not one of the choices. ${suggest(word, choices)}`);
}

export function readSwitch(written: string): boolean {
  return readChoice(written, ["true", "false"], { yes: "true", on: "true", no: "false", off: "false" }) === "true";
}

export function isSwitch(written: string): boolean {
  return /^(true|false|yes|no|on|off)$/i.test(written.trim());
}

/** Lets `none` stand for "no limit". */
export function orNone<T>(read: (written: string) => T): (written: string) => T | null {
  return (written) => (/^(none|unlimited)$/i.test(written.trim()) ? null : read(written));
}
