import { lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { envLine, parseEnv } from "../../config/files/env-syntax.ts";
import { readEnvFile, setEnvValue } from "../../storage/env-files.ts";
import { savedAs, scratchFolder } from "../config/saved-files.ts";

function envFile(content) {
  const path = join(scratchFolder(), ".env");
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

const file = `# Keys
PLAIN=abc#1   # a comment
export EXPORTED=value
SPACED = two words
DOUBLE="Zoë said \\"hi\\"\\n"
SINGLE='$HOME \\n # kept'
EMPTY=
`;

test.each(savedAs)("an env file reads the same with %s", async (_, save) => {
  expect(await readEnvFile(envFile(save(file)))).toEqual({
    PLAIN: "abc#1",
    EXPORTED: "value",
    SPACED: "two words",
    DOUBLE: 'Zoë said "hi"\n',
    SINGLE: "$HOME \\n # kept",
    EMPTY: "",
  });
});

test("a quoted value may span lines, and the later of two lines counts", async () => {
  expect(await readEnvFile(envFile('A=1\nPEM="one\ntwo"\nA=2'))).toEqual({ A: "2", PEM: "one\ntwo" });
});

test("a missing file, or a virtualenv called .env, has no variables", async () => {
  const path = envFile();
  expect(await readEnvFile(path)).toEqual({});
  mkdirSync(path);
  expect(await readEnvFile(path)).toEqual({});
});

test.each(["A=1\nhunter22\n", 'A=1\nB="hunter22\n'])("%j is refused by line, without repeating it", async (content) => {
  await expect(readEnvFile(envFile(content))).rejects.toThrow(/\.env:2: (?!.*hunter22)/);
});

test("a file over 1 MB is refused", async () => {
  await expect(readEnvFile(envFile(`A=${"x".repeat(1024 * 1024)}`))).rejects.toThrow("over the limit of 1 MB");
});

test("setting a value keeps the other lines, drops the old values and makes the file private", async () => {
  const path = envFile("# Keys\nexport KEY=old\nOTHER=1\nKEY=older");
  await setEnvValue(path, "KEY", "new one");
  expect(readFileSync(path, "utf8")).toBe("# Keys\nexport KEY='new one'\nOTHER=1\n");
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("values that are set at once all arrive, through a link that stays a link", async () => {
  const [path, link] = [envFile(""), envFile()];
  symlinkSync(path, link);
  await Promise.all([setEnvValue(link, "A", "1"), setEnvValue(path, "B", "2"), setEnvValue(link, "C", "3")]);
  expect(await readEnvFile(path)).toEqual({ A: "1", B: "2", C: "3" });
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
});

test("a bad name is refused, and the file is left alone", async () => {
  const path = envFile("A=1\n");
  await expect(setEnvValue(path, "B=2\nC", "3")).rejects.toThrow("a variable's name is");
  expect(readFileSync(path, "utf8")).toBe("A=1\n");
});

test("any value reads back as it was set, and adds no other variable", () => {
  const values = fc.string({ unit: fc.constantFrom(..."an =#'\"`\\$\n\r\t“”é\u2028") });
  fc.assert(
    fc.property(values, (value) => {
      expect(parseEnv(envLine("KEY", value), ".env").map(({ variable }) => variable)).toEqual([{ name: "KEY", value }]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
