import { dirname, join } from "node:path";
import { execa } from "execa";
import { findProgram } from "../../dist/lib/programs.js";
import { condaForge, condaPrograms } from "../install-programs.mjs";

const oldestMajor = 20;

export async function oldestNode(scratch) {
  const own = await describe(dirname(process.execPath));
  return own.major === oldestMajor ? own : fromCondaForge(`nodejs=${oldestMajor}`, join(scratch, "oldest"));
}

/** conda-forge does not mark its LTS builds, but Node does. So this goes down from the newest until one says so. */
export async function ltsNode(scratch) {
  let node = await fromCondaForge("nodejs", join(scratch, "newest"));
  while (!node.lts) node = await fromCondaForge(`nodejs<${node.major}`, join(scratch, `below-${node.major}`));
  return node;
}

async function fromCondaForge(spec, prefix) {
  const program = condaPrograms.map((name) => findProgram(name, process.env)).find(Boolean);
  if (!program) {
    throw new Error(
      "This check takes its Nodes from conda-forge, and none of micromamba, mamba and conda is on your PATH.\n" +
        "Install one of them, such as with `brew install micromamba`, then try again.",
    );
  }
  await execa(program, ["create", "--yes", "--quiet", "--prefix", prefix, ...condaForge, spec]);
  return describe(join(prefix, "bin"));
}

async function describe(bin) {
  const { stdout } = await execa(join(bin, "node"), [
    "--print",
    "JSON.stringify([process.versions.node, process.release])",
  ]);
  const [version, { lts }] = JSON.parse(stdout);
  return { bin, version, major: Number.parseInt(version, 10), lts };
}
