import type { Runner } from "../sandbox/sandbox.ts";
import { type Added, addFiles } from "./add-files.ts";
import type { Stage } from "./stage.ts";

const HOOK_LIMIT_MINUTES = 10;

/** Runs the clone's pre-commit hook on what was added. A formatter refuses once and mends the files, so it gets two goes. */
export async function passHook(stage: Stage, runner: Runner, added: Added): Promise<Added> {
  const { hook } = added;
  if (hook === null) return added;
  for (let before = added, attempt = 1; ; attempt++) {
    // Through a shell, as git runs a hook that has no `#!` line.
    const { exitCode, timedOut, output } = await runner.run(["/bin/sh", "-c", '"$1"', "sh", hook], {
      ...stage.extra,
      timeoutMs: HOOK_LIMIT_MINUTES * 60_000,
    });
    const after = await addFiles(stage);
    if (exitCode === 0) return after;
    if (timedOut) throw new Error(`the pre-commit hook was still running after ${HOOK_LIMIT_MINUTES} minutes`);
    if (attempt === 2 || after.tree === before.tree) {
      throw new Error(`the pre-commit hook refused it:\n${output.trim()}`);
    }
    before = after;
  }
}
