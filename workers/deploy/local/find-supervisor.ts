import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { runProgramSync } from "../../../lib/processes.ts";
import { attempt } from "../../sandbox/paths.ts";
import { toolsEnv } from "../../sandbox/system.ts";
import type { Release } from "../release/release.ts";

/** Longer than the time that the supervisor gives the service to exit. */
const graceMs = 5000;

// Release 0.1.0 called the supervisor "keeper". Its spellings stay, so that each release finds the other's deployments.
export const tagOf = ({ id }: Release): string[] => ["keeper.js", id];
export const pidFile = ({ folder }: Release): string => join(folder, "keeper.pid");

/** Process ids are reused, so the process must also have this release's unique id in its command line. */
export function findSupervisor(release: Release): number | null {
  const pid = Number(attempt(() => readFileSync(pidFile(release), "utf8")));
  return pid > 1 && commandLine(pid)?.includes(tagOf(release).join(" ")) ? pid : null;
}

export async function stopSupervisor(release: Release): Promise<void> {
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    const pid = findSupervisor(release);
    if (pid === null) return;
    attempt(() => process.kill(pid, signal));
    const deadline = Date.now() + graceMs;
    while (findSupervisor(release) !== null && Date.now() < deadline) await setTimeout(20);
  }
  if (findSupervisor(release) !== null) throw new Error(`Process ${findSupervisor(release)} could not be ended.`);
}

function commandLine(pid: number): string | undefined {
  return existsSync("/proc/self/cmdline")
    ? attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " "))
    : attempt(() => runProgramSync("ps", ["-ww", "-o", "command=", "-p", String(pid)], toolsEnv).stdout);
}
