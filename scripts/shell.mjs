import { spawnSync } from "node:child_process";

export function say(line) {
  console.error(`set-up: ${line}`);
}

export function fail(line) {
  say(line);
  process.exit(1);
}

/** Whether the program succeeded. Its output goes to standard error, which leaves standard output to Kapso. */
export function run(program, ...args) {
  return spawnSync(program, args, { stdio: ["inherit", 2, 2] }).status === 0;
}

export function build() {
  if (!run("npm", "run", "--silent", "build")) fail("The build failed. The compiler's errors are above.");
}
