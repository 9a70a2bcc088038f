// Installs Kapso as a user does, from `npm pack`'s tarball and from a git URL, and tries each under two Nodes.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { processesIn } from "../processes-in.mjs";
import { bareEnvironment, checkout, npmEnvironment } from "./environment.mjs";
import { ltsNode, oldestNode } from "./nodes.mjs";
import { compileProgram, tryOut } from "./try-out.mjs";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kapso-install-")));
const say = (line) => console.log(`install check, ${Math.round(process.uptime())} s: ${line}`);

await check().catch(fail);
await endLeftovers();
if (process.exitCode) say(`Failed. Its files are in ${scratch}`);
else rmSync(scratch, { recursive: true });

async function check() {
  const oldest = await oldestNode(scratch);
  const lts = await ltsNode(scratch);
  const sources = [
    // Only the oldest Node can show that a dependency has left it behind.
    { name: "tarball", locate: pack, installer: oldest },
    { name: "git", locate: gitUrl, installer: lts },
  ];
  await sideBySide(sources, async ({ name, locate, installer }) => {
    const folder = join(scratch, name);
    await install(await locate(), folder, installer);
    await compileProgram(folder);
    say(`${name}: it installs on Node ${installer.version}, and the program type-checks.`);
    await sideBySide([oldest, lts], async (node) => {
      await tryOut(folder, node);
      say(`${name}: build, serve and the program run on Node ${node.version}.`);
    });
  });
}

/** `npm run test:install` has just built, and the install from git tries `prepare`. */
async function pack() {
  const { stdout } = await execa({ cwd: checkout })`npm pack --ignore-scripts --silent --pack-destination ${scratch}`;
  return join(scratch, stdout);
}

async function gitUrl() {
  const { stdout: commit } = await execa({ cwd: checkout })`git rev-parse HEAD`;
  return `git+${pathToFileURL(checkout)}#${commit}`;
}

async function install(source, folder, node) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }\n');
  const env = { ...bareEnvironment(node, join(folder, "npm-home")), ...(await npmEnvironment()) };
  const flags = ["--allow-git=root", "--engine-strict", "--prefer-offline", "--no-audit", "--no-fund"];
  await execa("npm", ["install", ...flags, source], { cwd: folder, env, extendEnv: false, stdin: "ignore" });
}

/** A failure does not cut the others short, so that each ends its own processes. */
async function sideBySide(cases, run) {
  await Promise.all(cases.map((each) => run(each).catch(fail)));
}

async function endLeftovers() {
  const left = (await processesIn(scratch)) ?? [];
  if (left.length === 0) return;
  fail(new Error(`These processes were left running, and are now killed: ${left.join(", ")}`));
  await execa({ reject: false })`kill -KILL ${left}`;
}

function fail(error) {
  console.error(`${error.message}\n`);
  process.exitCode = 1;
}
