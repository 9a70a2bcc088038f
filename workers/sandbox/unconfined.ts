import type { Launch } from "./runner.ts";
import type { Program } from "./sandbox.ts";
import { signalGroup, supervise } from "./supervise.ts";

/** No walls, but the same variables and the same certain end. */
export function unconfined({ program, args, cwd, env, host }: Launch): Program {
  const { TMPDIR } = host.env;
  return supervise({
    command: [program, ...args],
    cwd,
    env: { ...(TMPDIR && { TMPDIR }), ...env, PWD: cwd },
    channels: 0,
    askToEnd: (pid) => signalGroup(pid, "SIGTERM"),
  }).program;
}
