// What a built Kapso offers to people and programs. The recorder asks the release, and the test asks this build.
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { type install, thisPackage } from "../support/installation.ts";
import { read, scratch, write } from "../support/repos.ts";
import type { ApiClient } from "../web/hub.ts";

type Installation = ReturnType<typeof install>;

/** Each command's arguments and flags, as its help gives them. */
export async function terminalCommandsOf(kapso: Installation) {
  const flagsIn = (help: string) => help.match(/(?<=^ {2}(-\w, )?)--[\w-]+( [<[]\w+[>\]])?/gm) ?? [];
  const { stdout: overview } = await kapso.run("--help");
  const commands = { kapso: { arguments: [], flags: flagsIn(overview) } };
  for (const name of overview.match(/(?<=^ {2})(?!help )[a-z][\w-]*/gm)) {
    const { stdout: help } = await kapso.run("help", name);
    const words = help.split("\n")[0].match(/(?<=[<[])(?!options])[^>\]]+/g) ?? [];
    commands[name] = { arguments: { ...words.map((word) => word.split("|")) }, flags: flagsIn(help) };
  }
  return commands;
}

/** The commands and options that it registers with Discord. Slack's typed lines have the same. */
export async function chatCommandsOf(packageFolder: string) {
  // Version 0.1.0 has it one folder up.
  const places = ["incoming/command.js", "command.js"].map((path) => join(packageFolder, "dist/bots/discord", path));
  const { slashCommand } = await import(places.find(existsSync));
  return byName(JSON.parse(JSON.stringify(slashCommand().options)));
}

export async function mcpToolsOf(api: ApiClient) {
  return byName((await (await api.mcp()).listTools()).tools);
}

export async function libraryTypesOf(packageFolder: string) {
  const folder = write(scratch(), { "types.mts": read(import.meta.dirname, "library-types.ts") });
  symlinkSync(packageFolder, join(write(join(folder, "node_modules"), {}), "kapso-chatops"));
  const options = ["--declaration", "--emitDeclarationOnly", "--strict", "--skipLibCheck", "--module", "nodenext"];
  await execa(join(thisPackage, "node_modules/.bin/tsc"), ["types.mts", ...options], { cwd: folder });
  return read(folder, "types.d.mts")
    .split("const lines")[1]
    .match(/(?<="<)[^"]+(?=>")/g)
    .sort();
}

/** What the terminal, the API and the files say of the recorded campaigns. Nothing here changes one. */
export async function answersOf(kapso: Installation, api: ApiClient) {
  const answers: Record<string, object> = {};
  const { jobs } = await api.get("/api/jobs");
  const paths = [
    ...["me", "projects", "projects/steady/brief", "jobs", "inbox?everyone=true", "inbox/history?everyone=true"],
    ...["inbox/churn-1.1", "jobs/steady-1/diff", "jobs/steady-1/experiments/0"],
    ...jobs.flatMap(({ id }) => [`jobs/${id}`, `jobs/${id}/trace`]),
  ];
  for (const path of paths) answers[`GET /api/${path}`] = await api.get(`/api/${path}`);
  answers["GET /api/jobs/none-1"] = await api.send("GET", "/api/jobs/none-1");

  // A copy is read from its own files, as the release wrote them.
  cpSync(kapso.folder("noisy-1"), join(kapso.root, "copy"), { recursive: true });
  const lines = [
    ...["status", "status churn-1", "status ./copy", "explain noisy-1", "explain ./copy", "trace steady-1"],
    ...["diff steady-1", "inbox", "audit", "token list", "harness list", "restore", "status none-1"],
  ];
  for (const line of lines) answers[`kapso ${line}`] = await kapso.json(...line.split(" "));
  expect(answers["kapso status"]).toMatchObject({ campaigns: { length: jobs.length } });

  // A failure leaves the inbox after seven days.
  for (const name of ["GET /api/inbox?everyone=true", "kapso inbox"]) {
    const { items } = answers[name] as { items: { kind: string }[] };
    answers[name] = { ...answers[name], items: items.filter(({ kind }) => kind !== "failed") };
  }
  return answers;
}

function byName(list: { name: string }[]) {
  return Object.fromEntries(list.map(({ name, ...rest }) => [name, rest]));
}
