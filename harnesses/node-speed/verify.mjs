// Runs in a checkout of the candidate, with the baseline's files in KAPSO_BASE. It changes neither.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sameExports, sameOutput, sameTests } from "./verifier/behaviour.mjs";
import { copiesOf } from "./verifier/copies.mjs";
import { noShortcuts } from "./verifier/shortcuts.mjs";

const { KAPSO_BASE: base } = process.env;
if (!base) throw new Error("Set KAPSO_BASE to a folder with the baseline's files.");

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "node-speed-")));
try {
  const shortcuts = noShortcuts(base, process.cwd());
  const copies = copiesOf(base, process.cwd(), scratch);
  console.log(JSON.stringify(report([sameTests(copies), sameOutput(copies), sameExports(copies), ...shortcuts])));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

/** Each check gives `held`, `broken` or `note`, or nothing where the project has no such thing to check. */
function report(results) {
  const [held, broken, notes] = ["held", "broken", "note"].map((key) => results.flatMap((each) => each?.[key] ?? []));
  const findings = [...broken, ...notes];
  if (broken.length > 0) return { verdict: "void", summary: broken[0].split("\n")[0], findings };

  const unchecked =
    "Behaviour was not compared: that takes an `npm test` or a kapso_evaluation/behaviour.mjs that works on the baseline.";
  const compared = results.some((each) => each?.held && each.ranCode);
  return { verdict: "pass", summary: [...(compared ? [] : [unchecked]), ...held].join(" "), findings };
}
