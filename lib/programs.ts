import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, resolve } from "node:path";
import { packageFile } from "./package-files.ts";

/** A program's path: on PATH, or else where scripts/ installs from conda-forge. */
export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
  if (name.includes("/")) return isAbsolute(name) && isProgram(name) ? name : undefined;
  // A relative entry would let whichever folder we are in supply the program.
  const folders = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), packageFile(".tools", "bin")];
  return programIn(name, folders);
}

export function programIn(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => resolve(folder, name)).find(isProgram);
}

const npmPackages = new Map([
  ["claude", "@anthropic-ai/claude-code"],
  ["codex", "@openai/codex"],
]);

const systemInstallers: [program: string, line: string, redis: string][] = [
  ["apt-get", "sudo apt-get install", "redis-server"],
  ["dnf", "sudo dnf install", "redis"],
  ["apk", "sudo apk add", "redis"],
  ["zypper", "sudo zypper install", "redis"],
  ["pacman", "sudo pacman -S", "valkey"],
];

/** The line that installs redis-server, git, bwrap, claude or codex on this system. */
export function installLine(name: string): string {
  const npmPackage = npmPackages.get(name);
  if (npmPackage) return `npm i -g ${npmPackage}`;

  const packageFor = (redis: string): string =>
    name === "redis-server" ? redis : name.replace(/^bwrap$/, "bubblewrap");
  if (process.platform === "darwin") return `brew install ${packageFor("redis").replace(/^time$/, "gnu-time")}`;
  const [, line = "conda install -c conda-forge", redis = "redis-server"] =
    systemInstallers.find(([program]) => findProgram(program, { PATH: "/usr/bin:/bin:/usr/sbin:/sbin" })) ?? [];
  return `${line} ${packageFor(redis)}`;
}

export function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
