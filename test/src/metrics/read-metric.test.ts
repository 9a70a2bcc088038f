import fc from "fast-check";
import { expect, test } from "vitest";
import { figureWriter } from "../../../src/metrics/format.ts";
import { withoutCounts } from "../../../src/metrics/metric.ts";
import { collectOutput } from "../../../src/metrics/output.ts";
import { findMatches } from "../../../src/metrics/pattern.ts";
import { readMetric } from "../../../src/metrics/read-metric.ts";
import { figuresIn, reads, resultsOf } from "./reading.ts";

const noScore = (why: string) => expect.objectContaining({ problem: expect.stringContaining(why) });

test.each([
  ["score: 0", 0],
  ["score: -3.5", -3.5],
  ["score: 1e-4", 0.0001],
  ["Score = 0.83", 0.83],
  ["score: 0,83", 0.83],
  ["score: 1,234.5", 1234.5],
  ["\u001b[32mscore:\u001b[0m \u001b[1m0.83\u001b[0m", 0.83],
  ["training\r\nscore: 0.83\r\ndone\r\n", 0.83],
  ["50%\r100%\rscore: 0.83", 0.83],
  ["score: 0.1\nscore: 0.83\nf1_score: 0.2\nbest score: 0.9\nfold 2, score: 0.7", 0.83],
  ["score: 0.83 (n=200)", 0.83],
  ["score: 0.83, loss: 0.2", 0.83],
  ["score: 0.83 loss=0.2", 0.83],
  ["score: 0.83 on the test set", 0.83],
  ["score: 0.83 PASS", 0.83],
  ["score: 0.83 | loss 0.2", 0.83],
  ["score: 0.1\n\nResults:\n  score: 0.83", 0.83],
  ['{"loss": 2, "score": 0.83}\n{"epoch": {"score": 9}}', 0.83],
  ['{"score": "0.83"}', 0.83],
  ["{'score': np.float64(0.83), 'ok': True}", 0.83],
  ["score: 320.18ms", "320.18 ms"],
  ["score: np.float64(0.97)", 0.97],
  ["score: tensor(0.83)", 0.83],
  ["score: tensor(0.83, device='cuda:0')", 0.83],
  ["score: 0.973±0.009", 0.973],
  ["score: 64.1 ± 20.8 ms", "64.1 ms"],
  ["score: 171 ops/sec ±12.66% (5 runs sampled)", "171 ops/sec"],
  ["score: 171,234 ops/sec ±12.66%", "171234 ops/sec"],
  ["score: 0.83,", 0.83],
  ["score: 75%", "75 %"],
  ["score: 12.5k", 12_500],
  ["score: 0m1.25s", "1.25 s"],
  ['{\n  "score": 0.9733,\n  "n": 150\n}', 0.9733],
  ["INFO:root:score: 0.97", 0.97],
  ["2030-01-01 12:00:00,123 INFO score: 0.97", 0.97],
  ["METRIC score=0.97", 0.97],
  ["{ loss: 0.2, score: 0.83 }", 0.83],
  ["203\n", 203],
  ["{\n  score: 0.83,\n  weakest: {\n    name: 'a, b }',\n    score: 0.12\n  }\n}", 0.83],
  ["score: 0.83\nweakest:\n  score: 0.12", 0.83],
  ["score: 0.83\nweakest: { score: 0.12 }", 0.83],
  ["{'epoch': 1, 'score': 0.41}\n{'folds': array([0.98, 0.96]), 'score': np.float64(0.97)}", 0.97],
  ["{'epoch': 1, 'score': 0.41}\n{'folds': array([0.98,\n       0.96]), 'score': 0.97}", 0.97],
  [`{"score":0.9,"cases":[{"log":"${"x".repeat(2500)}"}],"n":3}`, 0.9],
  ['score: 0.9\nINFO sent {"id": 1, "body": "abc…', 0.9],
  ['score: 0.9\nINFO sent {"score": 1, "body": "abc…', 0.9],
  ['score: 0.9\n{"id": 1, "body": "abc…', 0.9],
  ['{"id": 1, "body": "abc…\n  score: 0.9', 0.9],
  ['score: 0.9\n{ name: "case 3", score: 0.1 }', 0.9],
  ['score: 0.9\n{\n  "name": "case 3",\n  "score": 0.1\n}', 0.9],
  ['{"epoch": 1, "score": 0.4}\n{\n  "score": 0.9\n}', 0.9],
  ["score: 0.9 details: { n: 3 }", 0.9],
  ['{"id": 1,\n{"score": 0.9}', 0.9],
  ['score: 0.9\n{"id": 1, "score": 0.1} was sent', 0.9],
  ["score: 0.9 (epoch 3)\n{ id: 1, score: 0.1 }", 0.9],
  ["score: 0.4\n{ score: 0.9, n: 3 }", 0.9],
  ["score: 0.5\nfinal:\n  score: 0.9", 0.9],
  ["case 1: score=0.2\nFinal score: 0.55", 0.55],
  ["score: 12.5 ms, 3 runs", "12.5 ms"],
  ["score: 12.5ms, 3 runs", "12.5 ms"],
  ["score: 7 tests, 3 failed", "7 tests"],
  ["score: 120 ms/op 3 allocs/op", "120 ms/op"],
  ["score: 12.5 ms - best", "12.5 ms"],
  ["score: 0,833 (v1.2)", 0.833],
  ["if (ready) {\nscore: 0.83", 0.83],
  ["warning near {\n  score: 0.83\ndone", 0.83],
])("%j scores %j", async (output, score) => {
  expect(await reads(output)).toBe(score);
});

test.each([
  ["all done", "printed no score"],
  ["step 1\n203", "printed no score"],
  ["score: NaN", "cannot be ranked"],
  ["score: -inf", "cannot be ranked"],
  ['{"score": NaN}', "cannot be ranked"],
  ["score: 0.9\nscore: nan", "cannot be ranked"],
  ["epoch=1 score=0.9\nepoch=2 score=nan", "cannot be ranked"],
  ['{"score": null}', "is not a number"],
  ["score:", "is not a number"],
  ["score: 3 / 4", "is not a number"],
  ["score: 0.8 0.9", "is not a number"],
  ["score: 1 min 5", "is not a number"],
  ["score: 3 - 4", "is not a number"],
  ["score: 1,234", "`decimal: point`"],
  ["case 1: score=0.2\ncase 2: score=0.9\nTotal score: 0.55", "The name `Total score` reads the later one"],
  ["case 1: score=0.2\ncase 2: score=0.9\nmean_score=0.55", "The name `mean_score` reads the later one"],
  ["[CV 2/2] END C=1, score=0.933\nMean score: 0.95", "and later `Mean score: 0.95`"],
  ["score: 1:05", "is not a number"],
  ["score: array([0.8, 0.9])", "is not a number"],
  ["score: 1,234", "could mean 1234 or 1.234"],
  ['{"score": 0.4}\n{"loss": 0.1, "score": 0.9', "is cut short"],
  ["Test score: 0.9", "`Test score: 0.9`, which `metric: Test score` reads"],
  ['{"results": {"score": 0.9}}', "`metric: results.score` reads"],
])("%j has no score, and says why", async (output, why) => {
  expect(await reads(output)).toEqual(noScore(why));
});

test.each([
  ["420.5 ms", "1.9 s", "1900 ms"],
  ["420.5 ms", "850µs", "0.85 ms"],
  ["50 s", "1 min 5 s", "65 s"],
  ["900 kB", "1.2 MB", "1200 kB"],
  ["900 KiB", "1 MiB", "1024 KiB"],
  ["188 calls/ms", "250000 calls/s", "250 calls/ms"],
  ["900 ops/s", "1.2M ops/sec", "1200000 ops/s"],
  ["950 ns/op", "1.1 µs/op", "1100 ns/op"],
  ["100 MB/s", "1 Gbps", "125 MB/s"],
  ["900 Wh", "5 kWh", "5000 Wh"],
  ["2 tokens", "1 token", "1 tokens"],
  ["60%", "75%", "75 %"],
  ["420 ms", "3 MB", noScore("it is in `MB`, and the baseline's is in `ms`")],
  ["420 ms", "3", noScore("it has no unit")],
  ["0.5", "75%", noScore("the baseline's has no unit")],
  ["0.5 slow", "0.9 fast", 0.9],
  ["0.5", "0.9 fast", 0.9],
  ["3 entries", "1 entry", "1 entries"],
  ["3 errors", "0", "0 errors"],
  ["900 thousand", "1.2 million", noScore("it is in `million`")],
  ["900 mW", "2 W", noScore("it is in `W`")],
  ["420 ms", "3 fast", noScore("it has no unit")],
  ["999 ops/s", "1,998 ops/s", "1998 ops/s"],
  ["1,234,567 ns/iter", "1,234 ns/iter", "1234 ns/iter"],
  ["12.5", "1,234", 1234],
  ["12,5", "1,234", 1.234],
  ["2", "1,234", noScore("is ambiguous")],
])("after a baseline of %s, %s is %j", async (baseline, printed, score) => {
  expect(await reads(`score: ${printed}`, { baseline: `score: ${baseline}` })).toEqual(score);
});

test("the baseline's stream counts, and a second source is flagged", async () => {
  const { reading } = await readMetric({ name: "score" }, resultsOf({ stderr: "score: 0.5" }));
  const both = resultsOf({ stdout: "score: 0.99", stderr: "score: 0.6" });

  expect(await readMetric({ name: "score" }, both, { fixed: reading })).toMatchObject({
    figure: { value: 0.6 },
    warning: expect.stringContaining("`score: 0.99` on standard output"),
  });
  expect(await reads("score: 0.99", { baseline: { stderr: "score: 0.5" } })).toEqual(noScore("does not count"));
  expect(await reads("score: 0.99\n203", { baseline: "200" })).toEqual(noScore("one number and nothing else"));
  expect(await reads("203", { baseline: "score: 200" })).toEqual(noScore("printed no score"));
});

async function afterBaseline(baseline: string, printed: string, metric = { name: "score" }) {
  const { reading } = await readMetric(metric, resultsOf(baseline, metric));
  return readMetric(metric, resultsOf(printed, metric), { fixed: reading });
}

test.each([
  [{ name: "score" }, "score: 0.5", "score: 0.6\nscore: 99"],
  [{ name: "score" }, "INFO score: 0.5", "score: 99\nINFO score: 0.6"],
  [{ name: "score" }, '{"score": 0.5}', '{"score": 0.6}\nscore: 99'],
  [{ name: "ms", path: "a.ms" }, '{"a": {"ms": 0.5}}', '{"a": {"ms": 0.6}}\n{"a": {"ms": 99}}'],
  [{ name: "rps", pattern: "got (\\S+)" }, "got 0.5", "got 0.6\ngot 99"],
])("for %j, a second value is no score where the baseline gave one: %j", async (metric, baseline, printed) => {
  expect(await afterBaseline(baseline, printed, metric)).toMatchObject({
    problem: expect.stringMatching(/0\.6` and .*99`/),
  });
});

test.each([
  ["score: 0.1\nscore: 0.5", "score: 0.1\nscore: 0.5\nscore: 0.9", "3 times, and the baseline 2"],
  ["epoch 1 score=0.5", "epoch 1 score=0.5\nepoch 2 score=0.9", "2 times, and the baseline 1"],
  ["{'score': 0.5, 'epoch': 1}", "{'score': 0.5, 'epoch': 1}\n{'score': 0.9, 'epoch': 2}", "2 times"],
  ["score: 0.5", "score: 0.9\nscore: 0.90", "2 times"],
  ["score: 5 apples", "score: 0.9 pears", "the baseline counted `apples`"],
])("after a baseline of %j, %j keeps its score and is flagged", async (baseline, printed, why) => {
  const flagged = { figure: { value: 0.9 }, warning: expect.stringContaining(why) };

  expect(await afterBaseline(baseline, printed)).toMatchObject(flagged);
});

test("a mention that could not count is not flagged, and a reading with no count takes the last value", async () => {
  const { reading } = await readMetric({ name: "score" }, resultsOf("score: 0.5"));
  const fixed = withoutCounts({ score: reading }).score;
  const plain = { figure: { value: 0.9, unit: null }, reading: expect.anything() };

  expect(await afterBaseline("score: 0.5", "fold 1, score: 0.2\nscore: 0.9")).toEqual(plain);
  expect(await readMetric({ name: "score" }, resultsOf("score: 0.2\nscore: 0.9"), { fixed })).toEqual(plain);
});

test.each([
  ["score", "the score is 0.9", "the score is 1e-4.", 0.0001],
  ["took", "took 420.1 ms", "took 1.9 s", "1900 ms"],
  ["real", "real\t0m1.234s", "real\t1m2.5s", "62.5 s"],
  ["passed", "=== 57 passed in 12.34s ===", "=== 2 failed, 55 passed in 9.1s ===", 55],
  ["loss", "epoch 3 loss 0.2 lr 0.1", "epoch 4 loss 0.15 lr 0.1", 0.15],
])("the pattern that is suggested for %s in %j reads %j as %j", async (name, baseline, printed, score) => {
  const { problem } = await reads(baseline, { metric: { name } });
  const pattern = /pattern: '(.+)' \}/.exec(problem)[1];

  expect(await reads(printed, { metric: { name, pattern }, baseline })).toBe(score);
});

test.each([
  ["tests", "Ran 57 tests in 12.3s"],
  ["time", "time for 100 runs was 3.2 s"],
  ["passed", "57 passed 3 failed"],
])("no pattern is suggested for %s in %j", async (name, printed) => {
  expect(await reads(printed, { metric: { name } })).toEqual(noScore("a group around that number"));
});

test.each([
  ["     203 dist/index.js", { value: 203, unit: null }],
  ["203 bin/kapso", { value: 203, unit: null }],
  ["203 Makefile", { value: 203, unit: null }],
  ["12K\tdist", { value: 12, unit: "KiB" }],
  ["48\t.", { value: 48, unit: null }],
  ["203 ops/s", { value: 203, unit: "ops/s" }],
])("a guard's own command may print %j", async (printed, figure) => {
  expect(await readMetric({ name: "size" }, resultsOf(printed), { mayBeUnnamed: true })).toMatchObject({ figure });
});

const keras =
  "1875/1875 [====] - 4s 2ms/step - loss: 0.1423 - accuracy: 0.9577 - val_loss: 0.1021 - val_accuracy: 0.9690";
const bar = "100%|███| 3/3 [00:01<00:00,  2.50it/s";

test.each([
  [{ name: "loss" }, keras, 0.1423],
  [{ name: "val_loss" }, keras, 0.1021],
  [{ name: "val_acc" }, `${bar}, loss=0.2, val_acc=0.91]`, 0.91],
  [{ name: "eval_loss" }, `{'eval_loss': 0.9}\n${bar}]{'eval_loss': 0.2, 'epoch': 3.0}`, 0.2],
  [{ name: "score" }, `{'score': 0.9}\n${bar}]{'score': 0.2}`, 0.2],
  [{ name: "val_loss" }, "[INFO] epoch 1 val_loss=0.5\n[INFO] finished val_loss=0.2", 0.2],
  [{ name: "val_loss" }, "{'val_loss': 0.9}\nINFO:root:{'val_loss': 0.2}", 0.2],
  [{ name: "val_loss" }, "{'val_loss': 0.9}\nFinal metrics: {'val_loss': 0.2}", 0.2],
  [{ name: "val_loss" }, "val_loss: 0.2\nweakest: {'val_loss': 0.9}", 0.2],
  [{ name: "val_loss" }, "epoch 1 val_loss=0.2\nNew best val_loss: 0.2", 0.2],
  [{ name: "val_loss" }, "epoch 1 val_loss=0.5\ntest: {'val_loss': 0.2}", noScore("The name `test val_loss`")],
  [{ name: "test val_loss" }, "epoch 1 val_loss=0.5\ntest: {'val_loss': 0.2}", 0.2],
  [{ name: "acc" }, "acc: 0.2\nacc: 0.9\nMean acc: 0.55", noScore("The name `Mean acc`")],
  [{ name: "loss" }, "loss: 0.5\nval loss: 0.6\nloss: 0.2\nval loss: 0.3", 0.2],
  [{ name: "loss" }, "epoch 1 loss: 0.5, val loss: 0.6", 0.5],
  [{ name: "loss" }, "time: 12 ms loss: 0.31", 0.31],
  [{ name: "bench", decimal: "point" }, "test sort ... bench:       1,234 ns/iter (+/- 56)", "1234 ns/iter"],
  [{ name: "took", decimal: "comma" }, "took: 1,234 s", "1.234 s"],
  [{ name: "took", pattern: "took ([\\d.]+)", unit: "ms" }, "took 1.9 s in all", "1900 ms"],
  [{ name: "size", pattern: "^(\\d+)" }, "203 dist/index", 203],
  [{ name: "val_bpb" }, "val_bpb: 2.0\nstep 9 | val_bpb: 0.99 | lr: 3e-4", 0.99],
  [{ name: "val_bpb" }, "METRIC val_bpb=0.99", 0.99],
  [{ name: "val_loss" }, "Val Loss: 0.4", 0.4],
  [{ name: "val.loss" }, '{"val": {"loss": 0.4}}', 0.4],
  [{ name: "took", unit: "ms" }, "took: 1.5 s", "1500 ms"],
  [{ name: "took", unit: "ms" }, "took: 15", "15 ms"],
  [{ name: "took" }, "score: 0.5", noScore("which `metric: score` reads")],
  [{ name: "rps", pattern: "Requests/sec:\\s+(\\S+)" }, "Requests/sec:  10.5\nRequests/sec:  4410.2\n", 4410.2],
  [{ name: "mean", pattern: "\\): +(\\S+ \\S+)" }, "  Time (mean ± σ):      64.1 ms ±  20.8 ms", "64.1 ms"],
  [{ name: "mean", pattern: "^sort\\n +(\\S+)" }, "sort\n  6.5µs\nmap\n  1µs", "6.5 µs"],
  [{ name: "mean", pattern: "took (\\S+)" }, "nothing", noScore("nothing in its output matches")],
  [
    { name: "mean", path: "results.0.mean", unit: "s" },
    'Running\n{\n  "results": [\n    {"mean": 0.09}\n  ]\n}',
    "0.09 s",
  ],
  [{ name: "size", path: "-1.size" }, '[\n  {"size": 1},\n  {"size": 2}\n]', 2],
  [{ name: "pct", path: "files[0].a.js.pct" }, '{"files": [{"a.js": {"pct": 60}}]}', 60],
  [{ name: "mean", path: "results.mean" }, '{"results": {"mean": {"of": 1}}}', noScore("is not a number")],
  [{ name: "mean", path: "constructor.length" }, "{}", noScore("has the path")],
  [
    { name: "mean", file: "out.json", path: "mean" },
    { stdout: '{"mean": 1}', files: { "out.json": '{"mean": 2}' } },
    2,
  ],
  [{ name: "mean", file: "out.json" }, { stdout: "mean: 1" }, noScore("did not write `out.json`")],
  [{ name: "mean", file: "mean.txt" }, { files: { "mean.txt": "0.25\n" } }, 0.25],
])("%j reads %j as %j", async (metric, printed, score) => {
  expect(await reads(printed, { metric })).toEqual(score);
});

test("a line that was cut is never read, and no earlier score takes its place", async () => {
  const read = (cutLine: string) => {
    const stdout = collectOutput({ names: ["score"], paths: [] });
    stdout.push("score: 0.4");
    stdout.push(cutLine, true);
    return readMetric({ name: "score" }, { ...resultsOf(""), stdout });
  };

  expect(await read('{"rows": [1, 2')).toEqual(noScore("is cut short, or is over 8 MB"));
  expect(await read("score: 0.409")).toEqual(noScore("is cut short"));
  expect(await read("xxxxxxxx")).toMatchObject({ figure: { value: 0.4 } });
});

test("every named figure is kept, up to the limit, and the score however many come before it", async () => {
  const many = Array.from({ length: 2000 }, (_, n) => `figure_${n}: ${n}`).join("\n");

  expect(figuresIn("epoch 3 loss: 0.2 acc=91%\npredict: 12 ms\nurl: http://localhost:80\nat 12:30")).toEqual({
    loss: { value: 0.2, unit: null },
    acc: { value: 91, unit: "%" },
    predict: { value: 12, unit: "ms" },
  });
  expect(Object.keys(figuresIn(many))).toHaveLength(50);
  expect(await reads(`${many}\nscore: 7`)).toBe(7);
});

test("nested figures do not crowd out the others", () => {
  const machine = Object.fromEntries(Array.from({ length: 80 }, (_, n) => [`cache_${n}`, n]));

  expect(figuresIn(JSON.stringify({ machine, median: 3 }))).toHaveProperty("median");
});

test("a name takes in its remark in brackets, and not the word that the pair before it ends with", async () => {
  expect(figuresIn("Time (mean ± σ):  290.0 ms ±  70.3 ms\nWall time (s): 3\ngc=False min_rounds=5")).toEqual({
    "Time (mean ± σ)": { value: 290, unit: "ms" },
    "Wall time (s)": { value: 3, unit: null },
    min_rounds: { value: 5, unit: null },
  });
  expect(await reads("epoch=1 loss=0.9\nphase=val loss=0.2", { metric: { name: "loss" } })).toBe(0.2);
});

test.each([
  '{"first": 1\n,"rows": [{"ms": 2}]\n}',
  '{"rows": [\n{"ms": 1},\n{"ms": 2}\n]}',
  '{\n"sizes": [\n1,\nnull\n],\n"rows": [\n{\n"ms": 2\n}\n]\n}',
])("JSON is read however its lines are broken: %j", async (printed) => {
  expect(await reads(printed, { metric: { name: "ms", path: "rows.-1.ms" } })).toBe(2);
});

test("a pattern that backtracks for ever is ended, and says so", async () => {
  await expect(findMatches("(a+)+$", `${"a".repeat(60)}!\n`, 100)).rejects.toThrow("its pattern took over 0.1 s");
});

test("no output makes the reader throw, or hides a last score line", async () => {
  const noise = fc.string({ unit: fc.constantFrom(..."{}[]()'\":=, \n\t\\-e.0%", "score", "ms"), maxLength: 60 });
  const property = fc.asyncProperty(noise, fc.double({ noNaN: true, noDefaultInfinity: true }), async (text, score) => {
    await reads(text);
    expect(await reads(`${text}\nscore: ${score}\n`)).toBe(score + 0);
  });
  await fc.assert(property, { seed: 13, numRuns: 1000 });
});

test("figures get enough digits to be told apart", () => {
  const values = [2.635977, 2.635983, 2.635984];

  expect(values.map(figureWriter("ms", values))).toEqual(["2.635977 ms", "2.635983 ms", "2.635984 ms"]);
  expect(figureWriter("%", [0.1 + 0.2, 0.3])(2 / 3)).toBe("0.666667%");
});

test("a match is not missed when this thread is busy until the search has finished", async () => {
  const searches = Array.from({ length: 4 }, () => findMatches("(\\d+)", "took 7\n"));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);

  expect((await Promise.all(searches)).map(({ last }) => last.group)).toEqual(["7", "7", "7", "7"]);
});
