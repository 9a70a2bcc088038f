import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { stringify } from "yaml";
import { readEnvironment } from "../../config/environment.ts";
import { InputError } from "../../lib/errors/input-error.ts";
import { setEnvValue } from "../../storage/env-files.ts";
import { savedVariablesFile } from "../hub/saved-variables.ts";
import { askOn } from "../init/ask.ts";
import { interview } from "../init/interview.ts";
import { kapsoLine } from "../terminal/command-line.ts";
import type { Run } from "../terminal/invocation.ts";

export const run: Run = async (invocation) => {
  const { env, say, result, screen } = invocation;
  const { home, configFile } = readEnvironment(env);
  if (existsSync(configFile)) {
    throw new InputError(`${configFile} already exists. Edit it, or move it away to start again.`);
  }

  const asker = askOn(screen);
  const { variables, config } = await interview(asker, invocation, home).finally(asker.close);
  for (const [name, value] of Object.entries(variables)) await setEnvValue(savedVariablesFile(home), name, value);
  await mkdir(dirname(configFile), { recursive: true, mode: 0o700 });
  await writeFile(configFile, stringify(config), { flag: "wx" });

  const saved = Object.keys(variables).length > 0 ? `, and the tokens to ${savedVariablesFile(home)}` : "";
  say(
    `\nWrote ${configFile}${saved}.\nCheck it with: ${kapsoLine(env)} doctor\nThen start it: ${kapsoLine(env)} serve`,
  );
  result({ config: configFile, variables: Object.keys(variables) });
  return 0;
};
