import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { execa, execaSync } from "execa";

/**
 * Runs a program with only the variables in `env`, since Kapso's own hold its tokens. execa's `cleanup` is off: its
 * signal handler would end Kapso on SIGTERM, before the runs are saved.
 */
export const runProgram = execa({ extendEnv: false, cleanup: false });

export const runProgramSync = execaSync({ extendEnv: false });

/** An open file for `stdio`. execa takes any descriptor, but its types list only the first few. */
export function descriptor(fd: number): 3 {
  return fd as 3;
}

/** Kapso's own PATH. A relative entry is left out, or the folder that a program starts in could supply it. */
export function ownPath(): string | undefined {
  return process.env.PATH?.split(":")
    .filter((folder) => folder.startsWith("/"))
    .join(":");
}

// With no descriptors left a child has no streams, so execa and simple-git throw before they listen for its `error`
// event. The caller gets what they throw. The event, with no listener, would end the whole process.
subscribe("child_process", (message) => {
  const child = (message as { process: ChildProcess }).process;
  process.nextTick(() => {
    if (child.stdio === undefined) child.on("error", () => {});
  });
});
