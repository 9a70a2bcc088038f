// Runs campaigns through the real rules, in worlds whose true gains are known. It is seeded, and does no I/O.
//   node bench/noise.mjs [campaigns in each world] [part of a world's name]
import { simulate } from "./noise/simulate.mjs";
import { worlds } from "./noise/worlds.mjs";

const campaigns = Number(process.argv[2] ?? 2000);
const chosen = worlds.filter(({ name }) => name.toLowerCase().includes((process.argv[3] ?? "").toLowerCase()));

console.log(`${campaigns} campaigns in each world.\n`);
console.log(
  "| World | Reports a gain | Goal | Unconfirmed | Overstates by (sd) | Closing comparisons | Runs | Measuring, against sessions |",
);
console.log("|---|---|---|---|---|---|---|---|");
for (const world of chosen) {
  const results = [];
  for (let seed = 0; seed < campaigns; seed++) results.push(await simulate(world, seed));

  const mean = (list, of) => list.reduce((sum, each) => sum + of(each), 0) / (list.length || 1);
  const percent = (of, digits = 1) => `${(100 * mean(results, of)).toFixed(digits)}%`;
  const gains = results.filter(({ verdict }) => verdict === "gain");
  const share = gains.length / campaigns;
  const isMet = world.atLeast === undefined ? share <= 0.01 : share >= world.atLeast;
  const cells = [
    percent(({ verdict }) => verdict === "gain", 2),
    `${world.atLeast === undefined ? "at most 1%" : `at least ${100 * world.atLeast}%`}${isMet ? "" : ", MISSED"}`,
    percent(({ verdict }) => verdict === "unconfirmed"),
    world.atLeast === undefined ? "" : mean(gains, ({ truth, shown }) => shown - truth).toFixed(2),
    mean(results, ({ closings }) => closings).toFixed(1),
    mean(results, ({ runs }) => runs).toFixed(0),
    percent(({ measuringShare }) => measuringShare, 0),
  ];
  console.log(`| ${world.name} | ${cells.join(" | ")} |`);
  if (!isMet) process.exitCode = 1;
}
