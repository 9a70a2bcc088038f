// Usage: node hot-spots.mjs SCRIPT [ARGUMENTS]. Runs it under V8's profiler and lists where the time went.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const command = process.argv.slice(2);
if (command.length === 0) {
  console.error("Usage: node hot-spots.mjs SCRIPT [ARGUMENTS]");
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), "hot-spots-"));
const flags = ["--cpu-prof", `--cpu-prof-dir=${folder}`];
process.exitCode = spawnSync(process.execPath, [...flags, ...command], { stdio: ["inherit", 2, 2] }).status ?? 1;
const profiles = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
rmSync(folder, { recursive: true });

const functions = new Map();
let whole = 0;
for (const { nodes, samples, timeDeltas } of profiles) {
  const byId = new Map(nodes.map(({ id, callFrame }) => [id, nameOf(callFrame)]));
  const parents = new Map(nodes.flatMap(({ id, children = [] }) => children.map((child) => [child, id])));
  for (const [index, leaf] of samples.entries()) {
    const time = Math.max(timeDeltas[index + 1] ?? 0, 0);
    // A set, so that a recursive function is counted once.
    const stack = new Set();
    for (let id = leaf; parents.has(id); id = parents.get(id)) stack.add(byId.get(id));
    for (const name of stack) {
      const { self, total } = functions.get(name) ?? { self: 0, total: 0 };
      functions.set(name, { self: self + (name === byId.get(leaf) ? time : 0), total: total + time });
    }
    whole += time;
  }
}

const share = (time) => `${((100 * time) / whole).toFixed(1)}%`.padStart(6);
console.log(`${Math.round(whole / 1000)} ms sampled\n  self   total  function`);
for (const [name, { self, total }] of [...functions].sort(([, a], [, b]) => b.self - a.self).slice(0, 20)) {
  console.log(`${share(self)}  ${share(total)}  ${name}`);
}

function nameOf({ functionName, url, lineNumber }) {
  const file = url.startsWith("file:") ? relative(".", fileURLToPath(url)) : url;
  return `${functionName || "(anonymous)"}${file && ` ${file}:${lineNumber + 1}`}`;
}
