// Usage: node compare.mjs BEFORE AFTER [PAIRS]. Times two shell commands in turns, and says whether they differ.
import { spawnSync } from "node:child_process";

const [before, after, written = "15"] = process.argv.slice(2);
const pairs = Number(written);
if (!after || !Number.isInteger(pairs) || pairs < 6 || pairs > 1000) {
  console.error("Usage: node compare.mjs 'COMMAND BEFORE' 'COMMAND AFTER' [PAIRS, from 6 to 1000]");
  process.exit(2);
}

// The first runs fill the disk cache, and are not counted.
[before, after].forEach(time);
const runs = Array.from({ length: pairs }, (_, index) => {
  // Going first or second must not favour either.
  return index % 2 === 0 ? [before, after].map(time) : [after, before].map(time).reverse();
});

const sorted = (figures) => figures.toSorted((a, b) => a - b);
const median = (figures) => (sorted(figures)[(pairs - 1) >> 1] + sorted(figures)[pairs >> 1]) / 2;
const ratios = sorted(runs.map(([was, is]) => was / is));
const low = ratios[outliers(pairs)];
const high = ratios.at(-1 - outliers(pairs));

console.log(`before    ${median(runs.map(([was]) => was)).toFixed(1)} ms`);
console.log(`after     ${median(runs.map(([, is]) => is)).toFixed(1)} ms`);
console.log(`speed-up  ${median(ratios).toFixed(2)}x, 95% interval ${low.toFixed(2)}x to ${high.toFixed(2)}x`);
console.log(low > 1 ? "Faster." : high < 1 ? "Slower." : "No measurable difference.");

function time(command) {
  const start = performance.now();
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", "ignore", "inherit"] });
  if (status === 0) return performance.now() - start;
  console.error(`This command failed, so its time means nothing: ${command}`);
  process.exit(1);
}

/** How many ratios at each end lie outside the median's interval, by the sign test, which assumes no distribution. */
function outliers(count) {
  let chance = 0.5 ** count;
  let tail = chance;
  for (let cut = 0; ; cut++) {
    chance *= (count - cut) / (cut + 1);
    tail += chance;
    if (tail > 0.025) return cut;
  }
}
