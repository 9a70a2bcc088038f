import { z } from "zod";
import { parseJson } from "../../lib/text/json.ts";

/** By name. Where those of several packages are held together, one outside `workdir` is named `folder#name`. */
export type Scripts = Record<string, string>;

const Manifest = z.object({ scripts: z.record(z.string(), z.string()) });
const runner = /\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|node --run)\b([^;&|]*)/g;

/** Empty for a text that is no package.json. */
export function scriptsIn(packageJson: string): Scripts {
  return Manifest.safeParse(parseJson(packageJson.replace(/^\ufeff/, ""))).data?.scripts ?? {};
}

/** The names of the scripts that these commands would run if they existed, with `pre` and `post` and what those run. */
export function scriptsRunBy(commands: string[], scripts: Scripts): string[] {
  const names = new Set<string>();
  const pending = [...commands];
  for (const command of pending) {
    for (const [, rest = ""] of command.matchAll(runner)) {
      const words = (rest.split(/\s--\s/)[0] ?? "").split(/[\s"']+/).filter((word) => /^\w/.test(word));
      const named = words.map((word) => (word === "t" ? "test" : word));
      for (const name of named.flatMap((word) => [`pre${word}`, word, `post${word}`])) {
        if (!names.has(name) && Object.hasOwn(scripts, name)) pending.push(scripts[name] ?? "");
        names.add(name);
      }
    }
  }
  return [...names];
}
