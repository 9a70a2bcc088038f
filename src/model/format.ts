import { InputError } from "../../lib/errors/input-error.ts";

/** The version of what Kapso stores, in Redis and in a campaign's folder. */
export const formatVersion = 1;

export function checkFormat(found: number): void {
  if (found <= formatVersion) return;
  throw new InputError(
    `A newer Kapso wrote this campaign (format ${found}), and this one reads up to format ${formatVersion}. Upgrade it.`,
  );
}
