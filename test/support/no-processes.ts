// Keeps the unit tests quick, by failing any that starts a process.
import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";

for (const name of ["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync", "fork"]) {
  childProcess[name] = (program: string) => {
    throw new Error(`A unit test started ${program}. Take its file out of \`unitTests\` in vitest.config.ts.`);
  };
}
syncBuiltinESMExports();
