import { join } from "node:path";
import { readEnvironment } from "../../config/environment.ts";
import { readEnvFile } from "../../storage/env-files.ts";

/** Where `kapso init` keeps the bots' tokens. No run can see it. */
export function savedVariablesFile(home: string): string {
  return join(home, "hub.env");
}

/** A variable that is really set wins over a saved one. */
export async function withSavedVariables(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  return { ...(await readEnvFile(savedVariablesFile(readEnvironment(env).home))), ...env };
}
