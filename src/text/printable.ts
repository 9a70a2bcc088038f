import { stripVTControlCharacters } from "node:util";

/** A text that cannot move a terminal's cursor, retitle its window or reverse its lines. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD");
}
