// biome-ignore-all lint/suspicious/noTemplateCurlyInString: env files write references so.
import { expect, test } from "vitest";
import { install } from "../support/installation.ts";
import { git } from "../support/repos.ts";

const files = {
  "kapso.yaml": "objective: Raise the score\nevaluate: . ./score.sh\nevaluation: { repeats: 1 }\n",
  "score.sh": 'read -r score < score.txt; echo "score: $score"\n',
  ".env": 'HF_TOKEN\nHOST=db\nURL=postgres://${HOST}/app\nexport PATH="$PATH:/opt/bin"\nCOPY=<$HUB_SECRET>\n',
};
const script = 'echo 0.9 > score.txt; printf "%s\\n" "$URL" "$PATH" "$COPY" "${HF_TOKEN-unset}" > seen.txt';
const agent = { kind: "command", command: ["/bin/sh", "-c", script] };
const env = { HUB_SECRET: "the hub's own", HF_TOKEN: "the hub's own" };

async function build(settings: object) {
  const kapso = install({ agent, files, env, ...settings });
  const { all } = await kapso.run("build", "churn", "--iterations", "1");
  return { all, kapso, seen: git(kapso.folder(), "show", "generic_exp_0:seen.txt").split("\n") };
}

test("the start line names an env file's references, and a PATH without git does not stop the save", async () => {
  const { all, seen } = await build({ config: { expand_env: "true" }, project: { expand_env: false } });

  expect(all).toContain("In .env, line 3 (URL), line 4 (PATH), line 5 (COPY): a reference to a variable is passed on");
  expect(all).toContain("In .env, line 4 (PATH): this replaces the PATH");
  expect(all).not.toContain("postgres://");
  expect(seen).toEqual(["postgres://${HOST}/app", "$PATH:/opt/bin", "<$HUB_SECRET>", "unset"]);
});

test("expand_env expands from the file and from what a run gets anyway, never from the hub's other variables", async () => {
  const { all, seen, kapso } = await build({ config: { expand_env: "true" } });

  expect(all).toContain("In .env, line 5 (COPY): a reference is empty");
  expect(seen).toEqual(["postgres://db/app", expect.stringMatching(/^\/.*:\/opt\/bin$/), "<>", "unset"]);
  expect(kapso.stored()).not.toContain("the hub's own");
});
