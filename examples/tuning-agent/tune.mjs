// A `command` agent with no model behind it. It changes one setting an experiment, and leaves the timing to Kapso.
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

await text(process.stdin);

const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const tuning = read("tuning.json");
const moves = Object.entries(read("choices.json")).flatMap(([name, [, ...others]]) =>
  others.map((value) => ({ name, value })),
);
const { name, value } = moves[Number(process.env.KAPSO_EXPERIMENT) % moves.length];

// The clone holds the best so far, so a change that is confirmed stays for the next experiment.
writeFileSync("tuning.json", `${JSON.stringify({ ...tuning, [name]: value }, null, 2)}\n`);
console.log(`<code_changes_summary>Set ${name} to ${value}.</code_changes_summary><cost_usd>0</cost_usd>`);
