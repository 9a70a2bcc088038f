import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { runProgramSync } from "../../../lib/processes.ts";
import { attempt } from "../../sandbox/paths.ts";
import { TOOLS_ENV } from "../../sandbox/system.ts";
import type { Release } from "../release.ts";

/** Longer than the keeper gives the program. */
const GRACE_MS = 5000;

export const pidFile = ({ folder }: Release): string => join(folder, "keeper.pid");

/** Process ids are reused, so the process must also have this release's unique id in its command line. */
export function findKeeper(release: Release): number | null {
  const pid = Number(attempt(() => readFileSync(pidFile(release), "utf8")));
  return pid > 1 && commandLine(pid)?.includes(`keeper.js ${release.id}`) ? pid : null;
}

export async function endKeeper(release: Release): Promise<void> {
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    const pid = findKeeper(release);
    if (pid === null) return;
    attempt(() => process.kill(pid, signal));
    const deadline = Date.now() + GRACE_MS;
    while (findKeeper(release) !== null && Date.now() < deadline) await setTimeout(20);
  }
  if (findKeeper(release) !== null) throw new Error(`Process ${findKeeper(release)} could not be ended.`);
}

function commandLine(pid: number): string | undefined {
  return existsSync("/proc/self/cmdline")
    ? attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " "))
    : attempt(() => runProgramSync("ps", ["-ww", "-o", "command=", "-p", String(pid)], TOOLS_ENV).stdout);
}
