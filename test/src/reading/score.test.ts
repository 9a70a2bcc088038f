import { expect, test } from "vitest";
import { isScoreLine, readScore } from "../../../src/reading/score.ts";
import { readTag } from "../../../src/reading/tags.ts";

test.each([
  ["score: 0", 0],
  ["score: -3.5", -3.5],
  ["score: 1e-4", 0.0001],
  ["Score = 0.83", 0.83],
  ["\u001b[32mscore:\u001b[0m \u001b[1m0.83\u001b[0m", 0.83],
  ["training\r\nscore: 0.83\r\ndone\r\n", 0.83],
  ["50%\r100%\rscore: 0.83", 0.83],
  ["score: 0.1\nscore: 0.83\nf1_score: 0.2", 0.83],
  ["score: 0.83 (n=200)", 0.83],
  ['{"loss": 2, "score": 0.83}\n{"epoch": {"score": 9}}', 0.83],
  ["{'score': np.float64(0.83), 'ok': True}", 0.83],
])("%j scores %d", (output, score) => {
  expect(readScore(output)).toEqual({ score });
});

test.each([
  ["all done", "printed no score"],
  ["score: NaN", "cannot be ranked"],
  ["score: -inf", "cannot be ranked"],
  ['{"score": NaN}', "cannot be ranked"],
  ["score: 0.9\nscore: nan", "cannot be ranked"],
  ['{"score": null}', "is not a number"],
  ["score:", "is not a number"],
  ["score: 3 / 4", "is not a number"],
  ["score: 1,234", "could mean 1234 or 1.234"],
  ["score: 83%", "could mean 0.83 or 83"],
])("%j has no score, and says why", (output, why) => {
  expect(readScore(output)).toEqual({ problem: expect.stringContaining(why) });
});

test("a reader of a stream can tell which lines to keep", () => {
  expect(["score: nan", "the score is rising", "9%\rscore: 1"].map(isScoreLine)).toEqual([true, false, true]);
});

test.each([
  ["End with <score>a number</score>. <score> 0.7 </score>", "0.7"],
  ["<score>0.7</score> and then <score>0.9", "0.7"],
  ["I will print <score> last: <score>0.7</score>", "0.7"],
  ["<score>0.7", null],
])("the last complete tag of %j is %j", (text, value) => {
  expect(readTag(text, "score")).toBe(value);
});
