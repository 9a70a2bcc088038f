import { dirname, isAbsolute } from "node:path";
import { statOf } from "../sandbox/paths.ts";
import type { Agent } from "./agent.ts";
import { checkProgram } from "./check-program.ts";
import { passedSecrets } from "./variables.ts";

// What the agents share whose program the operator names.

export const programFix = "Check that the agent's `command` in the config is right and runs on the worker.";

/** Kapso knows nothing of such a program's login, beyond the variables that the config passes on. */
export const ownProgram: Pick<Agent, "secrets" | "check"> = {
  secrets: async (settings, hostEnv) => passedSecrets(settings, hostEnv),
  async check({ command }, hostEnv) {
    const [program = "", ...words] = command ?? [];
    const script = words.find((word) => isAbsolute(word) && /\.([cm]?[jt]s|py|rb|sh)$/.test(word) && !statOf(word));
    if (!script) return checkProgram(program, hostEnv, programFix);
    return { fault: { kind: "program", cause: `its script ${script} does not exist`, fix: programFix } };
  },
};

/** A script usually needs the files beside it. */
export function foldersNamedBy(command: string[]): string[] {
  const files = command.filter((word) => isAbsolute(word) && statOf(word)?.isFile());
  return [...new Set(files.map((file) => dirname(file)))];
}
