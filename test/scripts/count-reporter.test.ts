import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packageFile } from "../../lib/package-files.ts";
import { scratchFolder } from "../config/saved-files.ts";

test("the last line counts a failed test and a file that will not load", async () => {
  const root = scratchFolder();
  writeFileSync(join(root, "a.test.js"), 'test.each([1, 1, 1, 2])("%d", (n) => expect(n).toBe(1));');
  writeFileSync(join(root, "b.test.js"), 'throw new Error("broken");');
  const reporters = ["default", packageFile("scripts/count-reporter.mjs")].map((name) => `--reporter=${name}`);
  const run = await execa("vitest", ["run", "--globals", "--root", root, ...reporters], {
    preferLocal: true,
    reject: false,
  });
  expect(run.stdout.split("\n").at(-1)).toBe("3 passed, 2 failed");
  expect(run.exitCode).toBe(1);
});
