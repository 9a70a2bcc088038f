import { homedir } from "node:os";
import { dirname, isAbsolute, resolve } from "node:path";
import { trace } from "./paths.ts";

/** The worker's environment, outside the sandbox. */
export interface Host {
  env: NodeJS.ProcessEnv;
  /** The operator's home, with links resolved. */
  home: string;
  /** The folders of PATH. */
  path: string[];
}

const defaultPath = "/usr/local/bin:/usr/bin:/bin";

export function describeHost(env: NodeJS.ProcessEnv): Host {
  // A relative entry would let a clone supply its own `git` or `codex`.
  const folders = (env.PATH ?? defaultPath).split(":").filter(isAbsolute);
  // Agents start with `#!/usr/bin/env node`, and a service's PATH often lacks the Node that runs it.
  const path = [...folders, dirname(process.execPath)].map((folder) => resolve(folder));
  return { env, home: trace(env.HOME || homedir()).real, path: [...new Set(path)] };
}
