import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { type Logger, pino } from "pino";
import { checkBots, type Environment } from "../../config/environment.ts";
import { loadSettings } from "../../config/load-settings.ts";
import { findProgram, installLine } from "../../config/programs.ts";
import type { AgentSettings, Project, Settings } from "../../config/settings.ts";
import { connect } from "../../queue/connect.ts";
import { findRedis } from "../../queue/embedded/embedded-redis.ts";
import { readBrief } from "../../src/brief/read-brief.ts";
import { FaultError } from "../../src/campaign/runs.ts";
import { agentsFor } from "../../src/service/terms.ts";
import { plural } from "../../src/text/clip.ts";
import { openFolders } from "../../storage/folders.ts";
import { agents } from "../../workers/agents/agents.ts";
import { openSandbox } from "../../workers/sandbox/open-sandbox.ts";

export interface Check {
  name: string;
  verdict: "ok" | "warning" | "problem";
  /** What was found, or the cause and the fix. */
  detail: string;
}

/** What a check finds. One that fails throws. */
type Finding = string | { warning: string };

const silent: Logger = pino({ enabled: false });

/** Looks at everything that a campaign will need. It starts no hub and calls no model. */
export async function runChecks(environment: Environment, env: NodeJS.ProcessEnv): Promise<Check[]> {
  let settings: Settings | undefined;
  const config = await check("config", async () => {
    settings = loadSettings(environment);
    return existsSync(environment.configFile)
      ? environment.configFile
      : `the defaults; there is no ${environment.configFile}`;
  });
  const rest = [
    check("git", () => checkGit(env)),
    check("redis", () => checkRedis(environment, env)),
    ...(environment.slack ? [check("slack", () => checkSlack(environment))] : []),
    ...(environment.discord ? [check("discord", () => checkDiscord(environment))] : []),
    ...(settings ? configuredChecks(settings, environment, env) : []),
  ];
  return [config, ...(await Promise.all(rest))];
}

function configuredChecks(settings: Settings, environment: Environment, env: NodeJS.ProcessEnv): Promise<Check>[] {
  const used = Object.values(agentsFor(settings, null)).filter((agent) => agent !== null);
  const distinct = [...new Map(used.map((agent) => [JSON.stringify([agent.kind, agent.command]), agent])).values()];
  const hasBot = environment.slack !== null || environment.discord !== null;
  const people = (): Finding =>
    hasBot && settings.people.length === 0
      ? { warning: "Nobody is listed, so the bot will refuse everyone. Add yourself under `people`." }
      : `${settings.people.length} listed`;
  return [
    check("sandbox", async () => {
      const { kind, reason } = await openSandbox({ mode: settings.sandbox, hostEnv: env, hidden: [] });
      return reason === null ? kind : { warning: `Runs are not confined: ${reason}.` };
    }),
    ...distinct.map((agent) => check(agent.kind, () => checkAgent(agent, env))),
    check("people", async () => people()),
    ...settings.projects.map((project) =>
      check(`project ${project.name}`, () => checkProject(project, settings, environment)),
    ),
  ];
}

async function check(name: string, look: () => Promise<Finding>): Promise<Check> {
  try {
    const found = await look();
    return typeof found === "string"
      ? { name, verdict: "ok", detail: found }
      : { name, verdict: "warning", detail: found.warning };
  } catch (error) {
    return { name, verdict: "problem", detail: (error as Error).message };
  }
}

async function checkGit(env: NodeJS.ProcessEnv): Promise<Finding> {
  const git = findProgram("git", env);
  if (!git) throw new Error(`It is not installed. Install it: ${installLine("git")}`);
  return (await execa(git, ["--version"])).stdout;
}

async function checkRedis({ redisUrl, home }: Environment, env: NodeJS.ProcessEnv): Promise<Finding> {
  if (redisUrl === null) return `${findRedis(env)}, run by Kapso with its data in ${join(home, "redis")}`;
  const redis = await connect(redisUrl, silent);
  const info = await redis.info().finally(() => redis.disconnect());
  const found = `version ${/^redis_version:(\S+)/m.exec(info)?.[1]} at ${new URL(redisUrl).host}`;
  if (/^aof_enabled:1/m.test(info)) return found;
  return {
    warning: `${found} would lose recent replies in a crash. Set \`appendonly yes\` and \`appendfsync always\`.`,
  };
}

async function checkAgent(settings: AgentSettings, env: NodeJS.ProcessEnv): Promise<Finding> {
  const checked = await agents[settings.kind].check(settings, env);
  if ("fault" in checked) throw new FaultError(checked.fault);
  return checked.found;
}

async function checkSlack(environment: Environment): Promise<Finding> {
  checkBots(environment);
  const slack = await import("../../bots/slack/bot.ts");
  const checked = await slack.checkSlack({ botToken: "", ...environment.slack, log: silent });
  if ("problem" in checked) throw new Error(checked.problem);
  return checked.found;
}

async function checkDiscord({ discord }: Environment): Promise<Finding> {
  const bot = await import("../../bots/discord/bot.ts");
  const checked = await bot.checkDiscord({ token: "", ...discord, log: silent });
  if ("problem" in checked) throw new Error(checked.problem);
  return checked.found;
}

async function checkProject(project: Project, settings: Settings, { home }: Environment): Promise<Finding> {
  const folders = openFolders(home, () => settings);
  const source = { repo: project.repo, base: null };
  const [files, brief] = [await folders.listFiles(source), await folders.readBrief(source)];
  if (brief) readBrief(brief, "kapso.yaml");
  await folders.findEnvFile(source, project.envFile ? { path: project.envFile, mustExist: false } : null);
  const missing = project.mounts.find((mount) => !existsSync(mount));
  if (missing) throw new Error(`Its mount ${missing} does not exist. Create it, or take it out of \`mounts\`.`);
  return `${plural(files.length, "file")}, ${brief ? "with" : "without"} a kapso.yaml`;
}
