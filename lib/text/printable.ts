import { stripVTControlCharacters } from "node:util";

/** A text that cannot move a terminal's cursor, retitle its window or reverse its lines. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD");
}

/** Shows invisible and direction-changing characters as code points, for a command that someone must approve. */
export function spelledOut(text: string): string {
  return text.replace(
    /[^\P{Cc}\n]|\p{Cf}|\p{Default_Ignorable_Code_Point}|[^\P{Z} ]|\p{Surrogate}|\u2800/gu,
    (hidden) => `⟦U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟧`,
  );
}
