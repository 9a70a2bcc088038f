import { spawnSync } from "node:child_process";
import { cpSync, existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { filesIn, isTest, packageOf } from "./files.mjs";

const limits = { timeout: 10 * 60_000, killSignal: "SIGKILL", maxBuffer: 64 * 1024 * 1024 };
const settings = { CI: "1", NO_COLOR: "1", npm_config_update_notifier: "false" };

/** The baseline, and the candidate's code under the baseline's tests and npm scripts, each in a folder of its own. */
export function copiesOf(base, candidate, scratch) {
  const before = join(scratch, "before");
  const after = join(scratch, "after");
  copy(base, before, candidate);
  copy(candidate, after, candidate);

  for (const path of filesIn(after).filter(isTest)) rmSync(join(after, path));
  for (const path of filesIn(base).filter(isTest)) cpSync(join(base, path), join(after, path));
  const manifest = packageOf(base);
  if (manifest.scripts) {
    const { scripts, jest, mocha, ava } = manifest;
    rmSync(join(after, "package.json"), { force: true });
    writeFileSync(join(after, "package.json"), JSON.stringify({ ...packageOf(candidate), scripts, jest, mocha, ava }));
  }
  return { base, manifest, before: runnerIn(before, manifest), after: runnerIn(after, manifest) };
}

function copy(from, to, candidate) {
  const filter = (path) => ![".git", "node_modules", "kapso_datasets"].includes(relative(from, path));
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter });
  // These can be large. And `setup` may have installed packages only for the candidate.
  for (const name of ["node_modules", "kapso_datasets"]) {
    const found = [resolve(from, name), resolve(candidate, name)].find(existsSync);
    if (found) symlinkSync(found, join(to, name));
  }
}

/** Runs commands in one copy, which is built first if the project has a build. */
function runnerIn(cwd, { scripts }) {
  function run(program, ...args) {
    const env = { ...process.env, ...settings };
    const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: "utf8", ...limits });
    const plain = (text) => (text ?? "").replaceAll(cwd, ".");
    return { ok: status === 0, stdout: plain(stdout), output: plain(stdout) + plain(stderr) + (error?.message ?? "") };
  }
  let build;
  return (...command) => {
    build ??= scripts?.build ? run("npm", "run", "--silent", "build") : { ok: true };
    return build.ok ? run(...command) : build;
  };
}
