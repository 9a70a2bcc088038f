import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { readEnvironment } from "../../config/environment.ts";
import { packageFile } from "../../lib/package-files.ts";
import { findProgram } from "../../lib/programs.ts";
import { shellWord } from "../../lib/text/shell-word.ts";

/** How to run this same Kapso, with this same home, from a shell in the present folder. */
export function kapsoLine(env: NodeJS.ProcessEnv): string {
  const { home, configFile, redisUrl } = readEnvironment(env);
  const usual = readEnvironment({ HOME: env.HOME });
  // A variable may have been set for this one command.
  const variables = [
    home !== usual.home && `KAPSO_HOME=${shellWord(home)}`,
    env.KAPSO_CONFIG && `KAPSO_CONFIG=${shellWord(configFile)}`,
    redisUrl && !redisUrl.includes("@") && `KAPSO_REDIS_URL=${shellWord(redisUrl)}`,
  ];
  return [...variables.filter(Boolean), program(env)].join(" ");
}

function program(env: NodeJS.ProcessEnv): string {
  const launcher = packageFile("bin", "kapso");
  const onPath = findProgram("kapso", env);
  // npm and npx put node_modules/.bin on PATH only while they run.
  const lasts = onPath !== undefined && !onPath.includes("node_modules/.bin");
  if (lasts && [launcher, packageFile("dist", "app", "kapso.js")].includes(realpathSync(onPath))) return "kapso";
  const nearby = relative(process.cwd(), launcher);
  return shellWord(nearby.startsWith("..") ? launcher : `./${nearby}`);
}
