import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

const crlf = (text: string) => text.replaceAll("\n", "\r\n");

/** The ways in which editors and systems save one and the same text. */
export const savedAs: [string, (text: string) => Buffer][] = [
  ["a byte-order mark", (text) => Buffer.from(`\uFEFF${text}`)],
  ["CRLF", (text) => Buffer.from(crlf(text))],
  ["UTF-16 from Windows", (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le")],
  ["UTF-16 with no mark", (text) => Buffer.from(text, "utf16le")],
  ["big-endian UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ["trailing spaces", (text) => Buffer.from(text.replaceAll("\n", "  \n"))],
  ["blank lines", (text) => Buffer.from(`\n${text.replaceAll("\n", "\n\n")}`)],
  ["no final newline", (text) => Buffer.from(text.trimEnd())],
];

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "kapso-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
