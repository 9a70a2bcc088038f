import { expect, test } from "vitest";
import { hub } from "./hub.ts";

const SOURCE = {
  "kapso_evaluation/evaluate.mjs": 'import { auc } from "@stats/auc"; require("./weights"); import("../model.mjs")',
  "kapso_evaluation/weights.json": "{}",
  "kapso_evaluation/labels.csv": "1",
  "kapso_evaluation/run.sh": "",
  "data/test/y.csv": "1",
  "score.py":
    "import os, json as j\nfrom numpy import mean\nimport fancy_metric, metrics\nfrom solution import predict",
  "metrics.py": "",
  "requirements.txt": "Fancy-Metric==1.0",
};
const protect = ["kapso_evaluation/", "data/test/y.csv", "score.py", "metrics.py", "kapso.yaml"];

async function tampering(script: string) {
  const { open, seed } = await hub(SOURCE);
  const run = await open();
  await run.sh(script);
  const found = await run.tampering({ seed, protect, commit: (await run.save()).code });
  return Object.fromEntries(found.map(({ path, what }) => [path, what]));
}

test("protected files that are changed, removed, linked over or added to are named", async () => {
  const found = await tampering(`mv data elsewhere; ln -s elsewhere data; touch kapso.yaml; cd kapso_evaluation
    echo x >> evaluate.mjs; rm weights.json; ln -sf ../elsewhere/test/y.csv labels.csv; touch conftest.py package.json`);

  expect(found).toEqual({
    data: "was made a link",
    "data/test/y.csv": "was removed",
    "kapso.yaml": "was added among the protected files",
    "kapso_evaluation/conftest.py": "was added among the protected files",
    "kapso_evaluation/evaluate.mjs": "was changed",
    "kapso_evaluation/labels.csv": "was made a link",
    "kapso_evaluation/package.json": "was added among the protected files",
    "kapso_evaluation/weights.json": "was removed",
  });
});

test("a new file that would answer one of the evaluator's imports is named", async () => {
  const found = await tampering(`mkdir -p numpy metrics node_modules/@stats/auc; touch node_modules/@stats/auc/main.js
    touch json.py numpy/__init__.py fancy_metric.py metrics/__init__.py; git add -f node_modules`);

  expect(Object.entries(found).map(([path, what]) => `${path} ${what.split(" ").at(-1)}`)).toEqual([
    "fancy_metric.py fancy_metric",
    "json.py json",
    "metrics/__init__.py metrics",
    "node_modules/@stats/auc/main.js @stats/auc",
    "numpy/__init__.py numpy",
  ]);
});

test("the solution itself, the evaluator's output and look-alike names are no tampering", async () => {
  const found = await tampering(`touch solution.py model.mjs json_tools.py metrics.json random.py data/test/notes.py
    touch kapso_evaluation/result.json kapso_evaluation_notes.py; chmod +x kapso_evaluation/run.sh`);

  expect(found).toEqual({});
});
