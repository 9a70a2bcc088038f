import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packageFile } from "../../lib/package-files.ts";
import { install } from "../support/installation.ts";

test.each(["--help", "inbox"])("`kapso %s` loads neither execa nor simple-git", async (command) => {
  const { root, env } = install();
  const [loader, imports] = [join(root, "loader.mjs"), join(root, "imports")];
  writeFileSync(
    loader,
    `import { appendFileSync } from "node:fs";
    export function resolve(name, context, next) {
      appendFileSync(${JSON.stringify(imports)}, name + "\\n");
      return next(name, context);
    }`,
  );

  const args = ["--loader", loader, packageFile("dist/app/kapso.js"), command];
  await execa(process.execPath, args, { cwd: root, env, extendEnv: false });

  const names = readFileSync(imports, "utf8").split("\n");
  expect(names).toContain("commander");
  expect(names.filter((name) => name === "execa" || name === "simple-git")).toEqual([]);
});
