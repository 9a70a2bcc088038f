import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { findProgram, installLine } from "../../lib/programs.ts";
import { scratchFolder } from "../config/saved-files.ts";

function folderWithTool(mode) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "tool"), "", { mode });
  return folder;
}

test("the first executable file on PATH is found", () => {
  const [folderOfThatName, plainFile, first, second] = [scratchFolder(), ...[0o644, 0o755, 0o755].map(folderWithTool)];
  mkdirSync(join(folderOfThatName, "tool"));
  expect(findProgram("tool", { PATH: [folderOfThatName, plainFile, first, second].join(":") })).toBe(
    join(first, "tool"),
  );
});

test("a relative PATH entry supplies no program", () => {
  expect(findProgram("tool", { PATH: relative(process.cwd(), folderWithTool(0o755)) })).toBeUndefined();
});

test("the install line names the package, not the program", () => {
  expect(installLine("bwrap")).toMatch(/ bubblewrap$/);
  expect(installLine("claude")).toBe("npm i -g @anthropic-ai/claude-code");
});
