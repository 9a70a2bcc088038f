import type { Stats } from "node:fs";
import { posix } from "node:path";
import { readable } from "./git.ts";
import type { LeftOut } from "./workspace.ts";

/** What the top folder of each kind of environment holds, whatever that folder is called. */
const markers = [
  { marker: "pyvenv.cfg", reason: "it is a Python virtual environment" },
  { marker: "conda-meta", reason: "it is a conda environment" },
];

/** An environment's own entries, for a folder that it shares with the repository's files, as after `python -m venv .`. */
const environmentParts = /^(pyvenv\.cfg$|lib64$|(conda-meta|bin|(lib|lib64|include)\/(python|pypy)[\d.t]+)\/)/;

interface Environment {
  reason: string;
  isShared: boolean;
}

/**
 * Gives a function that finds the environment that a new file belongs to. One whose marker is tracked is the
 * repository's own, such as a test's fixture, and does not count. Names are raw.
 */
export function environmentFinder(
  tracked: Set<string>,
  statOf: (name: string) => Promise<Stats | null>,
): (name: string) => Promise<LeftOut | null> {
  const known = new Map<string, Environment | null>();
  const tracksWithin = (prefix: string): boolean => [...tracked].some((name) => name.startsWith(prefix));

  async function environmentAt(prefix: string): Promise<Environment | null> {
    for (const { marker, reason } of markers) {
      const path = prefix + marker;
      if (!(await statOf(path)) || tracked.has(path) || tracksWithin(`${path}/`)) continue;
      return { reason, isShared: prefix === "" || tracksWithin(prefix) };
    }
    return null;
  }

  return async (name) => {
    if (tracked.has(name)) return null;
    for (const prefix of foldersAbove(name)) {
      if (!known.has(prefix)) known.set(prefix, await environmentAt(prefix));
      const found = known.get(prefix);
      if (!found) continue;
      if (!found.isShared) return { path: readable(prefix), reason: found.reason };
      const part = environmentParts.exec(name.slice(prefix.length))?.[0];
      if (part) return { path: readable(prefix + part), reason: found.reason.replace("it is", "it is part of") };
    }
    return null;
  };
}

/** Outermost first, each with a trailing slash. */
function foldersAbove(name: string): string[] {
  const parent = posix.dirname(name);
  return parent === "." ? [""] : [...foldersAbove(parent), `${parent}/`];
}
