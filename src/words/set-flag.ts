import { parseYaml } from "../../config/files/parse-yaml.ts";
import { isMapping } from "../../config/files/yaml-tree.ts";
import { InputError, quote } from "../../config/input-error.ts";
import type { BriefDraft } from "../brief/brief.ts";
import { readBriefTree, spellKey } from "../brief/read-brief.ts";

/** Reads `--set evaluation.timeout=2h`, which can give any key of kapso.yaml. A value in brackets is YAML. */
export function readSettings(settings: string[]): BriefDraft {
  const value: Record<string, unknown> = {};
  for (const setting of settings) {
    const [, key, written = ""] = /^([A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)?)\s*[=:]\s*(.+)$/s.exec(setting) ?? [];
    if (!key) throw new InputError(`--set: ${quote(setting)} is not KEY=VALUE. Write it like evaluation.timeout=2h.`);
    const [outer = "", inner] = spellKey(key).split(".");
    const given = /^[[{]/.test(written)
      ? parseYaml(new TextEncoder().encode(written), `--set ${key}`, { spellKey }).value
      : written;
    const section = Object.hasOwn(value, outer) && isMapping(value[outer]) ? value[outer] : {};
    value[outer] = inner ? { ...section, [inner]: given } : given;
  }
  return readBriefTree({ value, placeOf: () => "--set" });
}
