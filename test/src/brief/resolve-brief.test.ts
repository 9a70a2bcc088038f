import { expect, test } from "vitest";
import { resolveBrief } from "../../../src/brief/resolve-brief.ts";

const least = { objective: "Go faster", evaluate: "make bench" };

test("an objective and an evaluation are enough", () => {
  expect(resolveBrief([least], [])).toMatchObject({
    direction: "maximize",
    target: null,
    budget: { iterations: 10, timeMs: null, costUsd: null },
    protect: ["kapso_evaluation", "kapso.yaml"],
  });
});

test("flags override the file key by key, and null lifts a limit", () => {
  const file = { ...least, target: 5, budget: { iterations: 3, costUsd: 20 } };
  const flags = { objective: undefined, target: 0, budget: { costUsd: null } };
  expect(resolveBrief([file, flags], [])).toMatchObject({
    objective: "Go faster",
    target: 0,
    budget: { iterations: 3, costUsd: null },
  });
});

test.each([
  ["node ./bench/run.mjs > out.txt", ["bench/run.mjs"]],
  ["cd bench && node run.mjs", ["bench/run.mjs"]],
  ["python -m bench.score --labels='my labels.csv'", ["bench/score.py", "my labels.csv"]],
  ["sh -c 'node bench/run.mjs'", ["bench/run.mjs"]],
  ["pytest bench/score.py::test_speed", ["bench/score.py"]],
])("the files that `%s` names are protected", (evaluate, named) => {
  const files = ["bench/run.mjs", "bench/score.py", "my labels.csv", "out.txt", "model.py"];
  expect(resolveBrief([{ ...least, evaluate, protect: [] }], files).protect).toEqual([
    "kapso_evaluation",
    "kapso.yaml",
    ...named,
  ]);
});

test.each([
  [{ evaluate: "make bench" }, "--objective"],
  [{ objective: "Go faster" }, "--evaluate"],
  [{ ...least, budget: { iterations: 0 } }, "budget.iterations: write a whole number"],
  [{ ...least, budget: { costUsd: -1 } }, "above zero"],
  [{ ...least, holdout: { evaluate: "x", paths: ["/etc"] } }, "not among the repository's files"],
])("%j is refused", (draft, message) => {
  expect(() => resolveBrief([draft], [])).toThrow(message);
});
