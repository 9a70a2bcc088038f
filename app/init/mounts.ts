import { existsSync, lstatSync, realpathSync } from "node:fs";
import { join } from "node:path";

const toolchainVariables = ["VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT", "CUDA_HOME", "ANDROID_HOME"];

/**
 * What a project's runs will need and the sandbox would hide: environments that are active or in the repository, which
 * a hub started from another shell would not find on its PATH, and whatever the repository's links lead to.
 */
export function mountsFor(repo: string, files: string[], env: NodeJS.ProcessEnv): string[] {
  const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  const linked = files.map((file) => join(repo, file)).filter((path) => isLink(path) && existsSync(path));
  const outside = linked.map((path) => realpathSync(path)).filter((path) => !path.startsWith(`${realpathSync(repo)}/`));
  const environments = [".venv", "venv"]
    .map((name) => join(repo, name))
    .filter((path) => existsSync(join(path, "pyvenv.cfg")));
  const toolchains = toolchainVariables.flatMap((name) => env[name] || []).filter((path) => existsSync(path));
  return [...new Set([...toolchains, ...environments, ...outside])].filter((path) => !path.startsWith("/usr/"));
}
