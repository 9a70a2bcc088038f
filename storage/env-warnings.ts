import { basename } from "node:path";
import { type EnvPart, resolveVariables } from "../lib/files/env-references.ts";
import type { EnvEntry } from "../lib/files/env-syntax.ts";
import { readEntries, variablesOf } from "./env-files.ts";

interface Reading {
  expand: boolean;
  /** The variables that a run gets before env files are applied. */
  inherited: Record<string, string>;
}

const maxPlaces = 5;

/**
 * Warns about lines that may not do what their author expects. A warning gives line numbers and the names that the
 * lines set. It never gives the name in a reference, which may be the rest of a password.
 */
export async function envFileWarnings(path: string, { expand, inherited }: Reading): Promise<string[]> {
  const entries = await readEntries(path);
  const { PATH } = resolveVariables(variablesOf([{ path, entries }], expand), inherited);
  const setsPath = entries.filter(({ variable }) => variable?.name === "PATH").slice(-1);

  const warnings: [EnvEntry[], string][] = [
    [
      expand ? [] : entries.filter(({ template }) => template?.parts.some((part) => typeof part !== "string")),
      "a reference to a variable is passed on as text. To expand it, set `expand_env: true` in Kapso's config. " +
        "If the text is meant, put it in single quotes.",
    ],
    [
      expand ? withUnsetReferences(entries, Object.keys(inherited)) : [],
      "a reference is empty, because no earlier line sets that variable and runs do not get it. " +
        "Set it above. If the text is meant, put it in single quotes.",
    ],
    [
      entries.filter(({ template }) => template?.needsShell),
      "no shell reads this file, so a command or a shell's own expansion is passed on as text. Write the value itself.",
    ],
    [
      PATH === undefined || keepsPrograms(PATH, inherited.PATH) ? [] : setsPath,
      "this replaces the PATH of agents and evaluations with one that lacks /usr/bin, so they may not find their " +
        `programs. List every folder, or ${expand ? "" : "set `expand_env: true` and "}include $PATH.`,
    ],
    [entries.filter(({ isBareName }) => isBareName), "a name with no `=` sets nothing."],
  ];
  return warnings.flatMap(([found, warning]) =>
    found.length > 0 ? [`In ${basename(path)}, ${placesOf(found)}: ${warning}`] : [],
  );
}

function withUnsetReferences(entries: EnvEntry[], inherited: string[]): EnvEntry[] {
  const known = new Set(inherited);
  const isUnset = (part: EnvPart): boolean =>
    typeof part !== "string" && !known.has(part.name) && (part.fallback?.some(isUnset) ?? true);
  return entries.filter(({ variable, template }) => {
    const hasUnset = template?.parts.some(isUnset);
    if (variable) known.add(variable.name);
    return hasUnset;
  });
}

function keepsPrograms(path: string, inherited: string | undefined): boolean {
  return /(^|:)(\/usr)?\/bin\/?(:|$)/.test(path) || (inherited !== undefined && path.includes(inherited));
}

function placesOf(entries: EnvEntry[]): string {
  const places = entries.map(({ line, variable }) => `line ${line}${variable ? ` (${variable.name})` : ""}`);
  const more = places.length > maxPlaces ? ` and ${places.length - maxPlaces} more` : "";
  return places.slice(0, maxPlaces).join(", ") + more;
}
