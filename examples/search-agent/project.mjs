// What the search knows of the repository that it runs in.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { describe, selectFeatures } from "./select-features.mjs";

export const evaluator = "kapso_evaluation/evaluate.mjs";

export const readModel = () => JSON.parse(readFileSync("model.json", "utf8"));
export const writeModel = (model) => writeFileSync("model.json", `${JSON.stringify(model, null, 2)}\n`);
export const readTarget = () => Number(/^target: *(\S+)/m.exec(readFileSync("kapso.yaml", "utf8"))?.[1]);

/** The best unused columns. Once those run out, a table that the README lists and the model does not join. */
export function nextStep() {
  const model = readModel();
  const features = selectFeatures(model);
  if (features.length > 0) return { features, table: null, idea: `Add ${describe(features)}.` };

  const listed = readFileSync("README.md", "utf8").match(/kapso_datasets\/\w+\.csv/g) ?? [];
  const table = listed.find((path) => !model.tables.includes(path)) ?? null;
  const idea = table ? `Join ${table}, as the other columns have no more to give.` : "Keep the model: no column helps.";
  return { features, table, idea };
}

/** The evaluation's score with its output, or null with its error. */
export function evaluate() {
  const { status, stdout, stderr } = spawnSync(process.execPath, [evaluator], { encoding: "utf8" });
  const [, score] = /^score: (\S+)$/m.exec(stdout) ?? [];
  if (status === 0 && score) return { score: Number(score), output: stdout.trim() };
  const error = /^\w*Error.*/m.exec(stderr)?.[0] ?? stderr.trim();
  return { score: null, output: error.replaceAll(`${process.cwd()}/`, "") };
}
