import { expect, test } from "vitest";
import { differences, type Strictness } from "./differences.ts";

const strictness: Strictness = (key) => (({ said: "type", summary: "free" }) as const)[key] ?? "value";
const recorded = { score: 0.9, said: "Done.", summary: "Old", flags: ["--all"], items: [{ id: 1, by: null }] };
const changing = (changes: object) => differences(recorded, { ...recorded, ...changes }, strictness);

test("additions and new wording are no difference", () => {
  const items = [{ id: 2 }, { id: 1, by: null, door: "api" }];
  expect(changing({ unit: "ms", said: "Finished.", summary: undefined, flags: ["--new", "--all"], items })).toEqual([]);
});

test.for([
  [{ score: 0.8 }, "score was 0.9, and is 0.8"],
  [{ said: undefined }, "said is gone"],
  [{ said: null }, 'said was "Done.", and is null'],
  [{ flags: ["--every"] }, 'flags has lost "--all"'],
  [{ items: [] }, 'items has lost {"id":1,"by":null}'],
  [{ items: [{ id: 1, by: "ana" }] }, 'items[0].by was null, and is "ana"'],
] as const)("%j is a difference", ([changes, difference]) => {
  expect(changing(changes)).toEqual([difference]);
});
