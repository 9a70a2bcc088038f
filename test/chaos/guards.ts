import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Promised } from "./checker.ts";
import type { FaultName } from "./faults.ts";

interface Guard {
  /** The promise that it keeps, and the faults that it keeps it against. */
  keeps: Promised;
  against: FaultName[];
  /** In the compiled code. */
  edits: [file: string, from: string, to: string][];
}

export const guards: Record<string, Guard> = {
  "catch-up": {
    keeps: "replies",
    against: ["reorder"],
    edits: [["bots/conversation/listener.js", "catchUpOn(bot, stopped)", "() => {}"]],
  },
  "end-when-taken-over": {
    keeps: "live",
    against: ["freeze-worker"],
    edits: [
      ["workers/run/claim.js", "!isLive(now, run)", "false"],
      ["queue/consume.js", '"lockRenewalFailed"', '"never"'],
    ],
  },
  "look-before-posting": {
    keeps: "cards",
    against: ["lost-response"],
    edits: [["bots/conversation/show.js", "begun === undefined ? []", "true ? []"]],
  },
  "epoch-fence": {
    keeps: "saves",
    against: ["freeze-worker"],
    edits: [["src/engine/closing.js", "!isLive(campaign, run)", "false"]],
  },
  "die-with-worker": {
    keeps: "processes",
    against: ["kill-worker"],
    edits: [
      ["workers/sandbox/bubblewrap.js", '"--die-with-parent",', ""],
      ["workers/sandbox/watcher.js", "read -r mark || exit", "exit"],
    ],
  },
  "stall-check": {
    keeps: "finished",
    against: ["kill-worker"],
    edits: [["queue/consume.js", "stalledInterval:", "skipStalledCheck: true, stalledInterval:"]],
  },
};

/** Copies the compiled Kapso, less one guard if one is named. A rebuild meanwhile does not reach the copy. */
export function copyKapso(project: string, to: string, without: string | null): string {
  const dist = join(to, "dist");
  for (const name of ["dist", "config", "queue", "package.json"])
    cpSync(join(project, name), join(to, name), { recursive: true, filter: (path) => !path.endsWith(".ts") });
  symlinkSync(join(project, "node_modules"), join(to, "node_modules"));

  if (without !== null) for (const [file, code] of codeWithout(without, dist)) writeFileSync(file, code);
  return dist;
}

/** Each file that holds the guard, and its code without it. */
export function codeWithout(guard: string, dist: string): [file: string, code: string][] {
  return guards[guard].edits.map(([file, from, to]) => {
    const code = readFileSync(join(dist, file), "utf8");
    if (!code.includes(from)) throw new Error(`${file} no longer holds \`${from}\`. Fix the guard ${guard}.`);
    return [join(dist, file), code.replace(from, to)];
  });
}
