import { expect } from "vitest";
import { install, type Setup } from "../support/installation.ts";
import { startPuppet } from "../support/puppet/strings.ts";
import type { Files } from "../support/repos.ts";

/** An installation whose agent the test drives. */
export async function driven(setup: Setup = {}) {
  const puppet = await startPuppet();
  return { puppet, kapso: install({ agent: puppet.config, ...setup }) };
}

/** The same with `kapso serve` up, which spares each command the start of a hub. */
export async function served(setup: Setup = {}) {
  const { puppet, kapso } = await driven(setup);
  return { puppet, kapso, hub: await kapso.serve() };
}

/** Builds `churn`, whose first session asks for these. Gives what the command printed at the pause. */
export async function pauseOn({ puppet, kapso }: Awaited<ReturnType<typeof driven>>, ...needs: (string | object)[]) {
  const build = kapso.run("build", "churn");
  await (await puppet.next()).ask(...needs);
  return await build;
}

/** The test project with these lines in its brief, beside the objective and the evaluation. */
export function briefed(lines: string, files: Files = {}): Files {
  return {
    "kapso.yaml": `objective: Raise the score\nevaluate: sh kapso_evaluation/evaluate.sh\n${lines}\n`,
    ...files,
  };
}

/** Waits for an item to exist, and gives it as the folder's record has it. */
export async function itemOf(kapso: ReturnType<typeof install>, number: number, id = "churn-1") {
  const find = () => kapso.lines("inbox.jsonl", id).findLast((item) => item.number === number);
  await expect.poll(find, { message: `${id} #${number}` }).toBeDefined();
  return find();
}
