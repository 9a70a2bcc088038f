import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../lib/errors/input-error.ts";
import { readBuildFlags } from "../../../src/commands/build-flags.ts";
import { readChatCommand } from "../../../src/commands/chat-command.ts";

function build(text) {
  const { words, flags } = readChatCommand(text);
  return { words, ...readBuildFlags(flags).draft };
}

test("long dashes, curly quotes and no-break spaces read as plain ones", () => {
  const typed = "build churn —objective “raise AUC” —cost $20".replaceAll(" ", "\u00a0");
  expect(build(typed)).toEqual({ words: ["churn"], objective: "raise AUC", budget: { costUsd: 20 } });
});

test.each(["don't slow it down", "keep the users' and admins' pages", "go faster — much faster", "reach -3 or less"])(
  "%j is text",
  (objective) => {
    expect(build(`build churn ${objective}`).words.join(" ")).toBe(`churn ${objective}`);
  },
);

test("a command is known in any case", () => {
  expect(readChatCommand("Build Churn")).toEqual({ command: "build", words: ["Churn"], flags: {} });
});

test.each([
  ['--time "1h 30m"', { budget: { timeMs: 5_400_000 } }],
  ["--time 1h 30m", { budget: { timeMs: 5_400_000 } }],
  ["--time 90min", { budget: { timeMs: 5_400_000 } }],
  ["--target 0,85", { target: 0.85 }],
  ["--target=-3 --minimise", { target: -3, direction: "minimize" }],
  ["--cost none", { budget: { costUsd: null } }],
  ['--objective="raise AUC"', { objective: "raise AUC" }],
  ["--evaluate python -m bench --iterations 3", { evaluate: "python -m bench", budget: { iterations: 3 } }],
  ['--evaluate "node run.mjs —fast"', { evaluate: "node run.mjs --fast" }],
])("%s is understood", (flags, draft) => {
  expect(build(`build churn ${flags}`)).toEqual({ words: ["churn"], ...draft });
});

test("the objective may follow a flag", () => {
  expect(build("build churn --target 0.85 raise AUC").words).toEqual(["churn", "raise", "AUC"]);
});

test.each([
  ["", []],
  ["--help", []],
  ["build churn --help", ["build"]],
])("%j asks for help", (text, words) => {
  expect(readChatCommand(text)).toEqual({ command: "help", words, flags: {} });
});

test.each([
  ["build churn --target 85%", "--target: `85%` is ambiguous: it could mean 0.85 or 85."],
  ["build churn --time 90", "90s (seconds), 90m (minutes) or 90h (hours)"],
  ["biuld churn", "Did you mean `build`?"],
  ["build churn --taregt 1", "Did you mean `--target`?"],
  ["build churn --agent codx", "Did you mean `codex`?"],
  ["build churn --env-file /srv/other.env", "works only in a terminal"],
  ["serve", "works only in a terminal"],
  ["build churn --target", "it has no value"],
  ["build churn --target 1 --target 2", "given twice"],
  ["build churn --minimize --maximize", "contradict"],
  ["build churn --base main:other", "is not a git ref"],
  ['build churn --objective "raise AUC', "is never closed"],
])("%j is refused with a fix", (text, message) => {
  expect(() => build(text)).toThrow(InputError);
  expect(() => build(text)).toThrow(message);
});

test("a line over the limit is refused", () => {
  expect(() => readChatCommand(`build ${"x".repeat(12_000)}`)).toThrow("over the limit of 12000");
});

test("any line is read or refused, and never crashes the reader", () => {
  const piece = fc.constantFrom(..." \n\"'“”‘’`=—-1,%😀", " --target", " --time ", " --evaluate ", " --constructor");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 15 }), (pieces) => {
      try {
        build(`build ${pieces.join("")}`);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});
