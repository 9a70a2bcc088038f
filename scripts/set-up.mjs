// Makes a fresh clone ready to run, and does nothing twice but the build. It imports only what Node ships.
import { existsSync, readFileSync } from "node:fs";
import { installPrograms } from "./install-programs.mjs";
import { build, fail, run, say } from "./shell.mjs";

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  fail(`Kapso needs Node 20.19 or later, and this is ${process.version}.`);
}

installPackages();
build();
installPrograms(await import("../dist/lib/programs.js"));

function installPackages() {
  const { packages } = readJson("package-lock.json");
  const names = Object.keys({ ...packages[""].dependencies, ...packages[""].devDependencies });
  const isCurrent = (folder) => readJson(`${folder}/package.json`)?.version === packages[folder].version;
  // npm writes this file last, so an interrupted install lacks it.
  const finished = existsSync("node_modules/.package-lock.json");
  if (finished && names.every((name) => isCurrent(`node_modules/${name}`))) return;

  // `npm ci` empties node_modules first, which would pull it from under a running Kapso.
  const verb = finished ? "install" : "ci";
  say(`Installing the npm packages: npm ${verb}`);
  if (!run("npm", verb, "--include=dev", "--no-audit", "--no-fund")) fail(`npm ${verb} failed. Its error is above.`);
}

function readJson(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : null;
}
