import { expect, test } from "vitest";
import { resolveIn } from "../../../src/brief/load-brief.ts";

const sources = ["lib.js", "index.js", "bench.js", "bench.ts", "check.py", "check.sh", "Makefile"];

/** What is protected beside Kapso's own files, and which of that raises a question. */
async function protectedBy(keys: object, script = "") {
  const manifest = (bench: string) => JSON.stringify({ scripts: { bench } });
  const texts = { "package.json": manifest(script), "pkg/package.json": manifest("node speed.js") };
  const files = [...sources, "pkg/speed.js", "pkg/Makefile", "pkg/src/a.js", ...Object.keys(texts)];
  const read = async (path: string) => Buffer.from(texts[path] ?? "");
  const { protect, implied } = await resolveIn({ files, read }, [{ objective: "Go", evaluate: "true", ...keys }]);
  return { protect: protect.slice(2), implied };
}
const guessed = (files: string[]) => ({ protect: files, implied: files });

test.each([
  ["node --require ./lib.js bench.js", ["bench.js"]],
  ["node --import tsx bench.ts", ["bench.ts"]],
  ["node -r ts-node/register bench.ts", ["bench.ts"]],
  ["node --stack-size 4096 bench.js index.js", ["bench.js"]],
  ["npx tsx bench.ts", ["bench.ts"]],
  ["deno run -A bench.ts", ["bench.ts"]],
  ["cross-env X=1 node bench.js", ["bench.js"]],
  ["node bench", ["bench.js"]],
  ["python3 -m check lib.js", ["check.py"]],
  ["timeout 60 ./check.sh index.js", ["check.sh"]],
  ["bash -e check.sh 2>&1", ["check.sh"]],
  ["(cd pkg && npm run bench) && node bench.js", ["pkg/speed.js", "bench.js"]],
  ["npm run bench", []],
  ["node --check index.js", []],
  ["npx eslint ./index.js", []],
  ["node node_modules/.bin/eslint index.js", []],
  ["python -m py_compile check.py", []],
  ["node > index.js", []],
])("behind the script `%s`, %j is protected", async (script, files) => {
  expect(await protectedBy({ evaluate: "npm run -s bench" }, script)).toEqual(guessed(files));
  expect(await protectedBy({ gates: ["npm run bench"] }, script)).toEqual(guessed(files));
});

test.each([
  ["cd pkg && npm run bench", ["pkg/speed.js"]],
  ["cd pkg/src && npm run bench", ["pkg/speed.js"]],
  ["npm --prefix pkg run bench", ["pkg/speed.js"]],
  ["hyperfine --warmup 3 'node bench.js'", ["bench.js"]],
  ["make bench", ["Makefile"]],
  ["make -C pkg bench", ["pkg/Makefile"]],
  ["uv run python check.py", ["check.py"]],
  ["timeout 60 node bench.js", ["bench.js"]],
])("`%s` protects %j, as the evaluation or as a gate", async (command, files) => {
  expect(await protectedBy({ evaluate: command })).toEqual(guessed(files));
  expect(await protectedBy({ gates: [command] })).toEqual(guessed(files));
});

test("a gate's own script raises no question, and a file that a gate may only be checking does", async () => {
  expect(await protectedBy({ gates: ["sh check.sh lib.js"] })).toEqual({ protect: ["check.sh"], implied: [] });
  expect(await protectedBy({ gates: ["eslint index.js"] })).toEqual(guessed(["index.js"]));
  expect(await protectedBy({ gates: ["node --check index.js"] })).toEqual(guessed([]));
});
