// What a user does with an installed Kapso. It knows only the `kapso` command, the package's name and its examples.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { bareEnvironment, checkout } from "./environment.mjs";

/** Only ends a hang. */
const timeout = 180_000;

/** Strictly, with the package's own declarations checked too, and with no `@types` package. */
export async function compileProgram(folder) {
  const compilerOptions = { strict: true, skipLibCheck: false, types: [], module: "nodenext", target: "es2023" };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["program.ts"] }));
  copyFileSync(new URL("program.ts", import.meta.url), join(folder, "program.ts"));
  await execa(join(checkout, "node_modules", ".bin", "tsc"), ["--project", folder]);
}

export async function tryOut(folder, node) {
  const cwd = join(folder, `node-${node.major}`);
  const examples = join(folder, "node_modules", "kapso-chatops", "examples");
  const env = {
    ...bareEnvironment(node, join(cwd, "home")),
    KAPSO_HOME: join(cwd, "kapso"),
    KAPSO_CONFIG: join(examples, "tuning-agent", "config.yaml"),
    KAPSO_PORT: "0",
  };
  copyExample(join(examples, "matmul"), join(cwd, "matmul"));
  const run = execa({ cwd, env, extendEnv: false, stdin: "ignore", timeout });
  const kapso = join(folder, "node_modules", ".bin", "kapso");

  const built = await run(kapso, ["build", "matmul", "--iterations", "1", "--json"]);
  const { stopped_reason, score } = JSON.parse(built.stdout);
  assert.ok(stopped_reason === "max_iterations" && score > 0, `kapso build measured no candidate:\n${built.stderr}`);
  assertNoWarning(built);

  await whileServing(run(kapso, ["serve", "--json"]), async (url) => {
    await loadConsole(url);
    assertNoWarning(await run("node", [join(folder, "program.js")]));
  });
}

/** Its repeats would make a score precise, which is not in question here, at several times the cost. */
function copyExample(from, to) {
  cpSync(from, to, { recursive: true });
  const brief = join(to, "kapso.yaml");
  writeFileSync(brief, readFileSync(brief, "utf8").replace(/repeats: \d+/, "repeats: 1"));
}

async function whileServing(server, use) {
  try {
    await use(await addressOf(server));
  } finally {
    server.kill();
    assertNoWarning(await server);
  }
}

async function addressOf(server) {
  const [printed] = await Promise.race([once(server.stdout, "data"), server]);
  return JSON.parse(printed).url;
}

async function loadConsole(url) {
  const page = await fetchText(new URL(url));
  const files = [...page.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
  assert.ok(
    files.some((path) => path.endsWith(".js")),
    `The console's page has no script:\n${page}`,
  );
  for (const path of files) await fetchText(new URL(path, url));
}

async function fetchText(url) {
  const response = await fetch(url);
  const text = await response.text();
  assert.ok(response.ok, `${url} answered ${response.status}: ${text}`);
  return text;
}

function assertNoWarning({ escapedCommand, stderr }) {
  assert.doesNotMatch(stderr, /^\(node:\d+\) /m, `Node warned during ${escapedCommand}:\n${stderr}`);
}
