import type { z } from "zod";
import { InputError } from "../../../lib/errors/input-error.ts";
import { checkInput } from "../../../lib/files/check-input.ts";
import { parseYaml } from "../../../lib/files/parse-yaml.ts";

const fence = /^---[ \t]*$/;

/** Splits Markdown into the YAML between its two `---` lines, checked against a schema, and the text below. */
export function readFrontMatter<T>(schema: z.ZodType<T>, text: string, file: string): { fields: T; body: string } {
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  if (!fence.test(lines[0] ?? "")) {
    throw new InputError(`${file}:1: it has no front matter. Start the file with its keys between two \`---\` lines.`);
  }
  const end = lines.findIndex((line, index) => index > 0 && fence.test(line));
  if (end < 0) throw new InputError(`${file}:1: the front matter never ends. Put a \`---\` line after its last key.`);

  // The first line stays, blank, to keep the numbering.
  const yaml = Buffer.from(["", ...lines.slice(1, end)].join("\n"));
  const fields = checkInput(schema, parseYaml(yaml, file));
  const below = lines.slice(end + 1).join("\n");
  if (below.trim() === "") {
    throw new InputError(`${file}:${end + 1}: nothing follows the front matter. Write the text.`);
  }
  return { fields, body: below.trim() };
}
