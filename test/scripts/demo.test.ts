import { dirname, resolve } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { git, read, scratch } from "../support/repos.ts";

test("the demo hits a real blocker, pauses with no process left, replies, and meets its target", async () => {
  const dir = scratch();
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: dir, TMPDIR: dir };
  const demo = resolve(import.meta.dirname, "../../scripts/demo.mjs");

  const { all } = await execa(process.execPath, [demo], { env, extendEnv: false, stdin: "ignore", all: true });

  expect(all).toMatch(/No model is used.*WAITING ON YOU.*No process is left.*gives the reply itself.*COMPLETED/s);
  const campaign = /The code.*: (.+)/.exec(all)?.[1] ?? "";
  const { baseline, score, brief, branch } = JSON.parse(read(campaign, ".kapso/solution.json"));
  expect(baseline).toBeLessThan(brief.target);
  expect(score).toBeGreaterThanOrEqual(brief.target);
  expect(git(campaign, "branch", "--show-current")).toBe(branch);
  const measured = await execa("/bin/sh", ["-c", brief.evaluate], { cwd: campaign, env, extendEnv: false });
  expect(measured.stdout).toContain(String(score));
});
