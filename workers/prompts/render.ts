import { readFileSync } from "node:fs";
import Mustache from "mustache";
import { packageFile } from "../../lib/package-files.ts";

const templates = new Map<string, string>();

/** Fills in one of config/prompts. Values go in as they are, and are never read as a template themselves. */
export function render(name: string, view: object = {}): string {
  return `${Mustache.render(template(name), view, template, { escape: String }).trim()}\n`;
}

function template(name: string): string {
  const text = templates.get(name) ?? readFileSync(packageFile("config", "prompts", `${name}.md`), "utf8");
  templates.set(name, text);
  return text;
}
