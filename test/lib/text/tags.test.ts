import { expect, test } from "vitest";
import { readTag } from "../../../lib/text/tags.ts";

test.each([
  ["End with <score>a number</score>. <score> 0.7 </score>", "0.7"],
  ["<score>0.7</score> and then <score>0.9", "0.7"],
  ["I will print <score> last: <score>0.7</score>", "0.7"],
  ["<score>0.7", null],
])("the last complete tag of %j is %j", (text, value) => {
  expect(readTag(text, "score")).toBe(value);
});
