import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../../lib/files/is-within.ts";
import { programIn } from "../../lib/programs.ts";
import type { Host } from "./host.ts";
import { attempt } from "./paths.ts";

/**
 * Shims look for their versions under HOME, which in a run is a scratch folder, so a variable must say where.
 * nvm, fnm, conda and uv put real programs on PATH and need no entry.
 */
const versionManagers = [
  { program: "pyenv", variable: "PYENV_ROOT", usually: ".pyenv" },
  { program: "rbenv", variable: "RBENV_ROOT", usually: ".rbenv" },
  { program: "nodenv", variable: "NODENV_ROOT", usually: ".nodenv" },
  { program: "volta", variable: "VOLTA_HOME", usually: ".volta" },
  { program: "asdf", variable: "ASDF_DATA_DIR", usually: ".asdf" },
  { program: "mise", variable: "MISE_DATA_DIR", usually: ".local/share/mise" },
  { program: "mise", variable: "MISE_GLOBAL_CONFIG_FILE", usually: ".config/mise/config.toml" },
  // CARGO_HOME stays behind: it holds the registry token, and cargo must be able to write to it.
  { program: "rustup", variable: "RUSTUP_HOME", usually: ".rustup" },
];

/** The roots of the version managers in use, each under the variable that names it. */
export function managerRoots({ env, home, path }: Host): Record<string, string> {
  const roots: Record<string, string> = {};
  for (const { program, variable, usually } of versionManagers) {
    const root = env[variable] || join(env.HOME || home, usually);
    const inUse = path.some((folder) => isWithin(folder, root)) || programIn(program, path);
    if (inUse && existsSync(root)) roots[variable] = root;
  }
  return roots;
}

/** asdf and mise read their default versions from HOME, and a variable would overrule the project's own. */
export function copyDefaultVersions({ home }: Host, scratchHome: string): void {
  const name = ".tool-versions";
  attempt(() => writeFileSync(join(scratchHome, name), readFileSync(join(home, name)), { flag: "wx" }));
}
