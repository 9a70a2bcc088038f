// Forward selection, by cross-validation on the training data. The test data is never read here.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const fromClone = (path) => import(pathToFileURL(resolve(path)));
const { joiner, train } = await fromClone("model.mjs");
const { auc } = await fromClone("kapso_evaluation/auc.mjs");
const { readCsv } = await fromClone("kapso_evaluation/csv.mjs");

const featuresPerExperiment = 2;
const leastGain = 0.005;

/** The features that would help this model most. None, when no column has anything left to give. */
export function selectFeatures({ tables, features }) {
  const rows = readCsv("data/train.csv").map(joiner(tables));
  const chosen = [];
  while (chosen.length < featuresPerExperiment) {
    const known = [...features, ...chosen];
    const toBeat = validate(rows, known) + leastGain;
    const [best] = candidates(rows)
      .filter((feature) => !known.some(({ column }) => column === feature.column))
      .map((feature) => ({ feature, score: validate(rows, [...known, feature]) }))
      .sort((a, b) => b.score - a.score);
    if (!best || best.score < toBeat) break;
    chosen.push(best.feature);
  }
  return chosen;
}

export function describe(features) {
  const name = ({ column, is, log }) => (is ? `${column} = ${is}` : log ? `log(${column})` : column);
  return features.map(name).join(" and ");
}

function candidates(rows) {
  const { customer_id, churned, ...columns } = rows[0];
  return Object.entries(columns).flatMap(([column, sample]) =>
    typeof sample === "number"
      ? [{ column }, { column, log: true }]
      : [...new Set(rows.map((row) => row[column]))].map((is) => ({ column, is })),
  );
}

function validate(rows, features) {
  const [even, odd] = [0, 1].map((half) => rows.filter((_, index) => index % 2 === half));
  const model = { tables: [], features };
  return (auc(train(even, model), odd) + auc(train(odd, model), even)) / 2;
}
