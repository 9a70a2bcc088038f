import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { stringify } from "yaml";
import type { z } from "zod";
import { readEnvironment } from "../../config/environment.ts";
import { checkInput } from "../../config/files/check-input.ts";
import { InputError } from "../../config/input-error.ts";
import { People } from "../../config/sections/people.ts";
import { Projects } from "../../config/sections/projects.ts";
import { readAgentKind } from "../../config/values/agent-kind.ts";
import { readSwitch } from "../../config/values/choice.ts";
import { hostPath } from "../../config/values/host-path.ts";
import { setEnvValue } from "../../storage/env-files.ts";
import { isRemote, listSourceFiles } from "../../storage/git/source.ts";
import { savedVariablesFile } from "../hub/saved-variables.ts";
import { type Asker, askOn } from "../init/ask.ts";
import { mountsFor } from "../init/mounts.ts";
import { askForTokens } from "../init/tokens.ts";
import { userName } from "../link/connection.ts";
import { kapsoLine } from "../terminal/command-line.ts";
import type { Invocation, Run } from "../terminal/invocation.ts";

export const run: Run = async (invocation) => {
  const { env, say, result, screen } = invocation;
  const { home, configFile } = readEnvironment(env);
  if (existsSync(configFile))
    throw new InputError(`${configFile} already exists. Edit it, or move it away to start again.`);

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

async function interview(
  asker: Asker,
  invocation: Invocation,
  home: string,
): Promise<{ variables: Record<string, string>; config: object }> {
  const { ask } = asker;
  const variables = await askForTokens(asker, invocation);
  const name = await ask(
    `Your name [${userName()}]`,
    (answer) => valid(People, [{ name: answer || userName() }])[0]?.name,
  );
  const idOn = (service: "slack" | "discord", question: string): Promise<object> =>
    ask(question, (answer) => valid(People, [{ name, [service]: answer }]) && { [service]: answer });
  const admin = {
    name,
    role: "admin",
    ...(variables.SLACK_BOT_TOKEN && (await idOn("slack", "Your Slack member id (your profile, Copy member ID)"))),
    ...(variables.DISCORD_TOKEN && (await idOn("discord", "Your Discord user id (Developer Mode, Copy User ID)"))),
  };
  const alone = await ask("Are you a team of one, who may approve their own work? [yes]", (answer) =>
    readSwitch(answer || "yes"),
  );
  const projects = await askForProject(asker, invocation, home, Object.keys(variables).length > 0);
  const kind = await ask("The agent: claude-code or codex [claude-code]", (answer) => {
    const read = readAgentKind(answer || "claude-code");
    if (read === "claude-code" || read === "codex") return read;
    throw new InputError("That kind needs its program named. Choose another for now, and see docs/agents.md.");
  });
  return {
    variables,
    config: { projects, people: [admin], agents: { implement: { kind } }, approvals: { allow_self: alone } },
  };
}

async function askForProject({ ask }: Asker, { env, say }: Invocation, home: string, hasBot: boolean): Promise<object> {
  const { repo, files } = await ask("The first project's folder or git URL [.]", async (answer) => {
    const where = isRemote(answer) ? answer : hostPath(answer || ".", process.cwd());
    return { repo: where, files: await listSourceFiles({ repo: where, base: null }, resolve(home, "sources")) };
  });
  const usual =
    basename(repo, ".git")
      .toLowerCase()
      .replace(/[^a-z0-9_]+/g, "-")
      .replace(/^[-_]+/, "")
      .slice(0, 40) || "project";
  const name = await ask(
    `Its name in chat [${usual}]`,
    (answer) => valid(Projects, { [answer || usual]: repo }) && (answer || usual),
  );
  const channels = hasBot
    ? await ask("Its channel's id (empty for none)", (answer) =>
        answer ? valid(Projects, { [name]: { repo, channels: [answer] } }) && [answer] : [],
      )
    : [];
  const mounts = isRemote(repo) ? [] : mountsFor(repo, files, env);
  if (mounts.length > 0) say(`  Its runs may read: ${mounts.join(", ")}`);
  return { [name]: { repo, ...(channels.length > 0 && { channels }), ...(mounts.length > 0 && { mounts }) } };
}

/** An answer goes through the config's own readers, so what is written is sure to load. */
function valid<T>(shape: z.ZodType<T>, value: unknown): T {
  return checkInput(shape, { value, placeOf: () => "" });
}
