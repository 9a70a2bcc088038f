import fc from "fast-check";
import { expect, test } from "vitest";
import { figureWriter } from "../../../src/metrics/format.ts";
import { collectOutput } from "../../../src/metrics/output.ts";
import { lastMatch } from "../../../src/metrics/pattern.ts";
import { readMetric } from "../../../src/metrics/read-metric.ts";
import { figuresIn, reads, resultsOf } from "./reading.ts";

const noScore = (why: string) => ({ problem: expect.stringContaining(why) });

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
  ["score: 1:05", "is not a number"],
  ["score: array([0.8, 0.9])", "is not a number"],
  ["score: 1,234", "could mean 1234 or 1.234"],
  ['{"score": 0.4}\n{"loss": 0.1, "score": 0.9', "is cut short"],
  ["Test score: 0.9", "`Test score: 0.9`, which `metric: Test score` reads"],
  ['{"results": {"score": 0.9}}', "`metric: results.score` reads"],
  ["the score is 0.9", "`metric: { name: score, pattern: 'score\\D*?(-?[\\d.]+)' }`"],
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
  ["5 apples", "7 pears", noScore("it is in `pears`")],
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

test.each([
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
  await expect(lastMatch("(a+)+$", `${"a".repeat(60)}!\n`, 100)).rejects.toThrow("its pattern took over 0.1 s");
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
