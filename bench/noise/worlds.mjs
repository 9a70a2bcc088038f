// A score is a commit's true worth, plus drift, plus noise. Gains and drift are in standard deviations of the noise.
const minute = 60_000;

export const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const skewed = (random) => Math.log(1 - random()) + 1;
/** Student's t with 3 degrees of freedom, scaled to a standard deviation of 1. */
const heavyTailed = (random) => normal(random) / Math.hypot(normal(random), normal(random), normal(random));
const onCandidates = (noise) => (random, isBaseline) => (isBaseline ? 0 : noise(random));
/** Of 60 tests, 5 each fail by this chance. */
const passRate = (chance) => (random) => -Array.from({ length: 5 }).filter(() => random() < chance).length / 60;
const oneInFive = (gain) => (random) => (random() < 0.2 ? gain : 0);

/** A random walk, with these steps between experiments and between runs. */
const drift = { betweenExperiments: 2, betweenRuns: 0.1 };

/** `atLeast` is the share of campaigns that should report a gain. A world without it has none to find. */
export const worlds = [
  { name: "Normal noise" },
  { name: "Skewed noise", noise: skewed },
  { name: "Heavy-tailed noise", noise: heavyTailed },
  { name: "Drift", drift },
  { name: "Steady baseline, noisy candidates", noise: onCandidates(normal) },
  { name: "The same, with a trial", noise: onCandidates(normal), trial: true },
  { name: "Flaky pass rate, 5 of 60 tests fail half the time", noise: passRate(0.5), base: 1 },
  { name: "The same, a tenth of the time", noise: passRate(0.1), base: 1 },
  { name: "11-minute evaluation", runMs: 11 * minute },
  { name: "The same, then `kapso confirm`", runMs: 11 * minute, confirms: true },
  { name: "100 s evaluation, `--time 1h`", runMs: 100_000, brief: { budget: { timeMs: 60 * minute } } },
  { name: "10 s evaluation, `--time 20m`", runMs: 10_000, brief: { budget: { timeMs: 20 * minute } } },
  { name: "10% of runs fail", failing: 0.1 },
  { name: "A target just above the baseline, 30 experiments", brief: { target: 100.2, budget: { iterations: 30 } } },
  { name: "Steady baseline, skewed candidates", noise: onCandidates(skewed) },
  { name: "1 in 5 gains 1 sd", effect: oneInFive(1), atLeast: 0.75 },
  { name: "1 in 5 gains 1 sd, with drift", effect: oneInFive(1), drift, atLeast: 0.75 },
  { name: "1 in 5 gains 2 sd", effect: oneInFive(2), atLeast: 0.85 },
  { name: "1 in 5 gains 2 sd, with drift", effect: oneInFive(2), drift, atLeast: 0.85 },
].map((world) => ({
  noise: normal,
  effect: () => 0,
  base: 100.1,
  runMs: 1000,
  sessionMs: 5 * minute,
  failing: 0,
  ...world,
}));
