// The commands that only show something of one campaign.

import { InputError } from "../../config/input-error.ts";
import { explainText } from "../../src/record/explain.ts";
import type { SolutionJson } from "../../src/record/shapes.ts";
import { traceText } from "../../src/record/trace-words.ts";
import { printable } from "../../src/text/printable.ts";
import { Solution } from "../library/solution.ts";
import type { Standing } from "../link/calls.ts";
import { withHub } from "../link/link.ts";
import { fromHubOrFolder, namedRef } from "../link/refs.ts";
import { kapsoLine } from "../terminal/command-line.ts";
import type { Invocation, Run } from "../terminal/invocation.ts";

export const trace: Run = async (invocation) => {
  const campaign = await namedRef(invocation.words[0]);
  const traced = await withHub(invocation.env, "terminal", (link) => link.call("trace", { campaign }));
  if (!invocation.flags.json) invocation.say(traceText(traced));
  invocation.result(traced);
  return 0;
};

export const explain: Run = async (invocation) => {
  const solution = await solutionOf(invocation);
  if (!invocation.flags.json) invocation.say(explainText(solution, kapsoLine(invocation.env)));
  invocation.result(solution);
  return 0;
};

export const diff: Run = async (invocation) => {
  const patch = await new Solution(await solutionOf(invocation)).diff();
  // Piped, it has to stay a patch that applies.
  if (!invocation.flags.json) process.stdout.write(process.stdout.isTTY ? printable(patch) : patch);
  invocation.result({ diff: patch });
  return 0;
};

async function solutionOf(invocation: Invocation): Promise<SolutionJson> {
  const campaign = await namedRef(invocation.words[0]);
  const recorded = ({ status, solution }: Standing): SolutionJson => {
    if (solution) return { ...solution, folder: campaign.folder ?? solution.folder };
    throw new InputError(`${status.campaign} has not stopped yet. Follow it with: kapso watch ${status.campaign}`);
  };
  return fromHubOrFolder(campaign, invocation.env, (link) => link.call("solution", { campaign }), recorded);
}
