import { execSync } from "node:child_process";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SessionPushError } from "../../../workers/clones/saves.ts";
import { read, write } from "../../support/repos.ts";
import { hub } from "./hub.ts";

async function withHook(body: string) {
  const campaign = await hub();
  const run = await campaign.open();
  write(run.clone, { ".husky/pre-commit": `echo x >> "$HOME/calls"\n${body}\n`, "model.py": "v2\n" });
  await run.sh("chmod +x .husky/pre-commit; git config core.hooksPath .husky");
  return { ...campaign, run, calls: () => read(run.home, "calls").length / 2 };
}

function refusePushes(folder: string) {
  const hook = join(write(folder, { ".git/hooks/pre-receive": "#!/bin/sh\necho no room; exit 1" }), ".git/hooks");
  chmodSync(join(hook, "pre-receive"), 0o755);
  return () => rmSync(hook, { recursive: true });
}

test("a refusing hook is reported in its own words, masked, and the folder stays", async () => {
  const { run, runRefs, sweep, calls } = await withHook("git diff --cached --name-only; echo dummy-12345678; exit 1");

  await expect(run.save({ secrets: ["dummy-12345678"] })).rejects.toMatchObject({
    fault: {
      kind: "save",
      cause: expect.stringContaining("hook refused it:\n.husky/pre-commit\nmodel.py\n[secret]"),
      fix: expect.stringContaining(run.clone),
    },
  });
  await run.remove();
  await sweep();
  expect([calls(), runRefs(), read(run.clone, "model.py")]).toEqual([1, [], "v2\n"]);
});

test("a hook that only rewrote files gets a second go", async () => {
  const { run, show, calls } = await withHook("grep -q tidy model.py || { echo tidy > model.py; exit 1; }");

  expect(show((await run.save()).code, "model.py")).toBe("tidy");
  expect(calls()).toBe(2);
});

test("a hook that is never satisfied gets no third", async () => {
  const { run, calls } = await withHook("echo more >> model.py; exit 1");

  await expect(run.save()).rejects.toThrow("hook refused it");
  expect(calls()).toBe(2);
});

test("a hook runs in the sandbox, and what it adds is checked like the rest", async () => {
  const { run, paths, show } = await withHook("ls .. > seen; touch .env; git add -f .env");
  const { code, leftOut } = await run.save();

  expect(show(code, "seen")).not.toContain("owner");
  expect(paths(code)).toEqual([".husky/pre-commit", "model.py", "seen"]);
  expect(leftOut.map(({ path }) => path)).toEqual([".env"]);
});

test("a folder that may not be entered fails the save, rather than hide its changes", async () => {
  const run = await (await hub({ "lib/a.py": "v1\n" })).open();
  await run.sh("echo v2 > lib/a.py; chmod 000 lib");

  await expect(run.save()).rejects.toThrow("lib/a.py: Permission denied");
  await run.sh("chmod 700 lib");
});

test("after a rejected push the folder outlives every clean-up, and the printed line rescues the work", async () => {
  const { open, folder, sweep, show } = await hub();
  const allowPushes = refusePushes(folder);
  const run = await open();
  await run.sh('echo v2 > model.py; echo hello > "$SESSION/turns"');

  const error = await run.save().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SessionPushError);
  expect(error.fault).toMatchObject({ kind: "save", cause: expect.stringContaining("no room") });

  await run.remove();
  await (await open({ run: "s0-1" })).remove();
  await sweep();
  allowPushes();
  expect(read(run.clone, "model.py")).toBe("v2\n");
  expect(read(error.folder, "README.txt")).toContain(error.rescue);

  const line = error.message.split("\n").at(-1);
  expect(line).toMatch(/^git -C .* push hub /);
  execSync(line, { cwd: "/", env: { PATH: process.env.PATH }, stdio: "pipe" });
  expect(show("rescued/s0-1-1", "model.py")).toBe("v2");
  expect(show("refs/kapso/runs/s0-1/1/transcript", "turns")).toBe("hello");
});

test("a later save that works frees the folder, and a failed snapshot never holds it", async () => {
  const { open, folder } = await hub();
  const allowPushes = refusePushes(folder);
  const [saver, snapper] = [await open(), await open()];
  await expect(saver.save()).rejects.toThrow(SessionPushError);
  await expect(snapper.snapshot()).rejects.toThrow("no room");

  allowPushes();
  await saver.save();
  await Promise.all([saver.remove(), snapper.remove()]);
  expect([saver.clone, snapper.clone].filter(existsSync)).toEqual([]);
});
