import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { git, gitLine, gitScript, streamGit } from "../../lib/git.ts";
import { packageFile } from "../../lib/package-files.ts";
import { scratchFolder } from "../config/saved-files.ts";

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/** What one command prints, started in each of the three ways. */
function everyWay(cwd: string, args: string[]) {
  return Promise.all([
    git(cwd, args),
    gitScript(cwd, 'git "$@"', args, {}).then(String),
    text(streamGit(cwd, args, {}).stdout),
  ]);
}

function setVariables(variables: Record<string, string>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test("a command that prints nothing waits for no timer", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  expect(await git(scratchFolder(), ["init", "--quiet"])).toBe("");
}, 20_000);

test("an empty input is closed", async () => {
  expect(await gitLine(scratchFolder(), ["hash-object", "--stdin"], { input: "" })).toBe(EMPTY_BLOB);
});

test("git runs no hooks, and takes no setting from the process's variables", async () => {
  setVariables({ GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "user.name", GIT_CONFIG_VALUE_0: "Stranger" });
  for (const settings of await everyWay(scratchFolder(), ["config", "--list"])) {
    expect(settings).toContain("core.hookspath=/dev/null");
    expect(settings).not.toContain("Stranger");
  }
});

test("a relative entry of PATH does not let a checkout supply git", async () => {
  const checkout = scratchFolder();
  writeFileSync(join(checkout, "git"), "#!/bin/sh\necho planted\n", { mode: 0o755 });
  setVariables({ PATH: `.::${process.env.PATH}` });
  for (const version of await everyWay(checkout, ["--version"])) expect(version).toMatch(/^git version/);
});

test("a script fails with the words of its first failing command", async () => {
  await expect(gitScript(scratchFolder(), "git no-such-command; echo after", [], {})).rejects.toThrow(
    /^git: 'no-such-command' is not a git command/,
  );
});

test("with no descriptors left a command fails, and the process lives", async () => {
  const script = `
    import { closeSync, openSync } from "node:fs";
    import { git, gitScript } from "./dist/lib/git.js";
    const held = [];
    try { for (;;) held.push(openSync("/dev/null")); } catch {}
    const results = await Promise.allSettled([git("/", ["--version"]), gitScript("/", "git --version", [], {})]);
    held.forEach((descriptor) => closeSync(descriptor));
    console.log(results.map(({ status }) => status).join(), await git("/", ["--version"]));
  `;
  const limited = ['ulimit -n 1024; exec "$@"', "sh", process.execPath, "--input-type=module", "-e", script];
  const { stdout } = await execa("/bin/sh", ["-c", ...limited], { cwd: packageFile(), env: {}, extendEnv: false });
  expect(stdout).toMatch(/^rejected,rejected git version/);
});
