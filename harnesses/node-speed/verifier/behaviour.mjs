import { textOf } from "./files.mjs";

const probe = "kapso_evaluation/behaviour.mjs";

export function sameTests({ manifest, before, after }) {
  const script = manifest.scripts?.test;
  if (!script || script.includes("no test specified")) return null;
  const { ok, output } = after("npm", "test", "--silent");
  if (ok) return { held: "The baseline's `npm test` passes on the candidate.", ranCode: true };
  if (!before("npm", "test", "--silent").ok) {
    return { note: "`npm test` fails on the baseline too, so it shows nothing." };
  }
  return { broken: `The baseline's \`npm test\` fails on the candidate.\n${failureIn(output)}` };
}

export function sameOutput({ base, before, after }) {
  if (textOf(base, probe) === null) return null;
  const expected = before(process.execPath, probe);
  const got = after(process.execPath, probe);
  if (!expected.ok || expected.stdout === "") return { note: `${probe} fails or prints nothing on the baseline.` };
  if (!got.ok) return { broken: `${probe} fails on the candidate.\n${failureIn(got.output)}` };
  if (got.stdout === expected.stdout) return { held: `${probe} prints the same on both.`, ranCode: true };
  if (before(process.execPath, probe).stdout !== expected.stdout) {
    return { note: `${probe} prints something new each time, so it shows nothing. Seed it, and print no timings.` };
  }

  const was = expected.stdout.split("\n");
  const is = got.stdout.split("\n");
  let line = 0;
  while (was[line] === is[line]) line++;
  const [old, now] = [was, is].map((lines) => lines[line]?.slice(0, 300) ?? "(nothing)");
  return { broken: `${probe} prints something else at line ${line + 1}.\nbaseline:  ${old}\ncandidate: ${now}` };
}

/** It exits at once, since loading a package may start a server. */
const listExports = `
const loaded = await import(process.argv[1]);
const all = typeof loaded.default === "object" ? { ...loaded.default, ...loaded } : loaded;
const kind = (value) => (typeof value === "function" && value[Symbol.toStringTag]) || typeof value;
const listed = Object.entries(all).map(([name, value]) => name + " (" + kind(value) + ")");
process.stdout.write("\\n" + JSON.stringify(listed), () => process.exit(0));`;

export function sameExports({ manifest: { name, exports, main }, before, after }) {
  const entry = exports && name ? name : main && `./${main}`;
  if (!entry) return null;
  const exportsOf = (run) => {
    const { ok, stdout } = run(process.execPath, "--input-type=module", "--eval", listExports, entry);
    return ok ? (/\n(\[.*\])$/.exec(stdout)?.[1] ?? null) : null;
  };
  const [expected, got] = [before, after].map(exportsOf).map((json) => JSON.parse(json));
  if (!expected) return { note: `${entry} does not load on the baseline, so exports were not compared.` };
  if (!got) return { broken: `${entry} no longer loads.` };
  const lost = expected.filter((each) => !got.includes(each));
  return lost.length > 0
    ? { broken: `${entry} no longer exports ${lost.join(", ")}.` }
    : { held: "No export is lost." };
}

/** A test runner ends with its totals. The first failure says more. */
function failureIn(output) {
  const start = output.search(/^\s*(not ok|FAIL|✖|●|\d+\) )|^\w*Error/m);
  return (start < 0 ? output.slice(-800) : output.slice(start, start + 800)).trim();
}
