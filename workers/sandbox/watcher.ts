import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { toolsEnv } from "./system.ts";

/** A small process that kills a program's descendants once its pipe closes, as it does when the worker dies. */
export interface Watcher {
  /** For the program's environment. Descendants inherit it, so it finds those that leave the process group. */
  mark: Record<string, string>;
  watch(group: number): void;
  /** Kills them all now, and waits until they are gone. */
  sweep(): Promise<void>;
}

const markVariable = "KAPSO_PROCESS_MARK";
/** A process that is stuck in the kernel outlasts any number of signals. */
const maxRounds = 200;

/** POSIX sh, with /proc where there is one and BSD ps on macOS. */
const watcherScript = `
trap '' HUP INT TERM
read -r mark || exit
read -r group && { read -r _; kill -s KILL -- "-$group"; }
marked() {
  if [ -e /proc/self/environ ]; then
    grep -lsF "$mark" /proc/[0-9]*/environ | cut -d/ -f3
  else {
    ps -axEww -o pid= -o command= | while read -r pid rest; do case $rest in *"$mark"*) echo "$pid" ;; esac; done
  }
  fi
}
round=0
while pids=$(marked); [ -n "$pids" ] && [ $((round += 1)) -le ${maxRounds} ]; do
  kill -s KILL $pids
  sleep 0.01
done
`;

export function startWatcher(): Watcher {
  const id = randomUUID();
  const watcher = spawn("/bin/sh", ["-c", watcherScript], {
    cwd: "/",
    ...toolsEnv,
    // Out of the worker's own group, so that what kills that group spares the watcher.
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = new Promise((resolve) => watcher.once("exit", resolve).on("error", resolve));
  watcher.stdin?.on("error", () => {}).write(`${markVariable}=${id}\n`);
  return {
    mark: { [markVariable]: id },
    watch: (group) => watcher.stdin?.write(`${group}\n`),
    sweep: async () => {
      watcher.stdin?.end();
      await ended;
    },
  };
}
