// How a brief's command is handed to the shell.

import { FaultError } from "../../lib/errors/fault.ts";
import { findProgram, installLine } from "../../lib/programs.ts";
import type { UsageName } from "../../src/metrics/metric.ts";

export interface ShellOptions {
  workdir: string | null;
  /** Whether a pipe fails when any of its stages does. */
  strictPipes?: boolean;
  /** What to measure around it. */
  usage?: UsageName[];
}

const marker = "KAPSO_USAGE";
const usageLine = new RegExp(`${marker} (time|memory) ([\\d., ]+)$`);

/** Older versions of dash have no `pipefail`. With `xpg_echo`, bash then prints as they do. */
const withPipefail = `(set -o pipefail) 2>/dev/null && exec /bin/sh -o pipefail -c "$1"; exec "$0" -p -O xpg_echo -o pipefail -c "$1"`;

/** Timed inside the sandbox, so that starting the sandbox is no part of it. GNU time counts only hundredths. */
const timed = `TIMEFORMAT='${marker} time %3R %3U %3S'; time "$@"`;

export function shellLine(command: string, { workdir, strictPipes = false, usage = [] }: ShellOptions): string[] {
  // By its path and with `-p`, so that an env file's PATH and BASH_ENV do not reach it.
  const bash = (): string => findProgram("bash", process.env) ?? "bash";
  return [
    // A candidate may have removed the folder, which is its failure and not the sandbox's.
    ...(workdir ? ["/bin/sh", "-c", 'cd "./$0" && exec "$@"', workdir] : []),
    ...(usage.includes("peak_memory") ? [gnuTime(), "--quiet", "--format", `${marker} memory %M`] : []),
    ...(usage.some((name) => name !== "peak_memory") ? [bash(), "--norc", "-p", "-c", timed, "bash"] : []),
    ...(strictPipes && hasPipe(command)
      ? ["/bin/sh", "-c", withPipefail, bash(), command]
      : ["/bin/sh", "-c", command]),
  ];
}

export function hasPipe(command: string): boolean {
  return /(?<!\|)\|(?!\|)/.test(command);
}

/** Takes Kapso's own figures off the end of a line of standard error. Null when it has none. */
export function readUsage(line: string): { rest: string; usage: Partial<Record<UsageName, number>> } | null {
  const found = line.includes(marker) ? usageLine.exec(line.slice(-100)) : null;
  if (!found) return null;
  const [first = 0, user = 0, system = 0] = (found[2] ?? "").split(" ").map((each) => Number(each.replace(",", ".")));
  const usage =
    found[1] === "time"
      ? { wall_time: first, cpu_time: Number((user + system).toFixed(3)) }
      : { peak_memory: (first * 1024) / 1e6 };
  return { rest: line.slice(0, -found[0].length), usage };
}

function gnuTime(): string {
  const program = findProgram(process.platform === "darwin" ? "gtime" : "time", process.env);
  if (program) return program;
  const cause = "`peak_memory` is measured with GNU time, which is not on this worker's PATH.";
  throw new FaultError({ kind: "program", cause, fix: `Install it: ${installLine("time")}` });
}
