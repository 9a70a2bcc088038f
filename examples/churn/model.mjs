import { readFileSync } from "node:fs";
import { readCsv } from "./kapso_evaluation/csv.mjs";

const here = (path) => new URL(path, import.meta.url);

/** Fits a logistic regression, and returns a function from a customer to their risk of leaving. */
export function train(customers, { tables, features } = JSON.parse(readFileSync(here("model.json"), "utf8"))) {
  const join = joiner(tables);
  const measure = (customer) => {
    const row = join(customer);
    return features.map((feature) => featureValue(feature, row));
  };
  const measured = customers.map(measure);
  const scale = standardizer(measured);
  const labels = customers.map(({ churned }) => churned);
  const weights = descend(measured.map(scale), labels);
  return (customer) => probability(weights, scale(measure(customer)));
}

/** Returns a function that adds the tables' columns to a customer. */
export function joiner(tables) {
  const indexes = tables.map((path) => new Map(readCsv(here(path)).map((row) => [row.customer_id, row])));
  return (customer) => Object.assign({}, ...indexes.map((index) => index.get(customer.customer_id)), customer);
}

function featureValue({ column, is, log }, row) {
  if (row[column] === undefined) throw new Error(`Customer ${row.customer_id} has no ${column}.`);
  if (is !== undefined) return Number(row[column] === is);
  return log ? Math.log1p(row[column]) : row[column];
}

/** Gives each feature a mean of 0 and a spread of 1, and puts a constant first for the intercept. */
function standardizer(rows) {
  const mean = (of) => rows.reduce((sum, row) => sum + of(row), 0) / rows.length;
  const centres = rows[0].map((_, i) => mean((row) => row[i]));
  const spreads = centres.map((centre, i) => Math.sqrt(mean((row) => (row[i] - centre) ** 2)) || 1);
  return (row) => [1, ...row.map((value, i) => (value - centres[i]) / spreads[i])];
}

function descend(rows, labels) {
  let weights = rows[0].map(() => 0);
  for (let step = 0; step < 40; step++) {
    const errors = rows.map((row, n) => probability(weights, row) - labels[n]);
    const slope = (i) => rows.reduce((sum, row, n) => sum + errors[n] * row[i], 0) / rows.length;
    weights = weights.map((weight, i) => weight - 2 * slope(i));
  }
  return weights;
}

function probability(weights, row) {
  return 1 / (1 + Math.exp(-row.reduce((sum, value, i) => sum + value * weights[i], 0)));
}
