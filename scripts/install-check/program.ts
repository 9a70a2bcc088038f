// A user's program. It is compiled and run beside the installed package.
import { type BuildOptions, Kapso, Solution, type Status } from "kapso-chatops";

const heard: Status[] = [];
const options: BuildOptions = {
  repo: "matmul",
  output: "campaign",
  budget: { iterations: 1 },
  onStatus: (status) => heard.push(status),
};

// @ts-expect-error Were the types lost, and so `any`, this would pass.
({ target: "high" }) satisfies BuildOptions;

const built = await new Kapso().build(options);
const reopened = await Solution.open("campaign");
const diff: string = await reopened.diff();

if (built.score === null || heard.length === 0 || !diff.includes("tuning.json")) {
  throw new Error(`The campaign delivered no candidate:\n${built.explain()}`);
}
