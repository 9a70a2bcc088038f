import { expect, test } from "vitest";
import { row } from "../support/installation.ts";
import { everyObject, git, write } from "../support/repos.ts";
import { briefed, driven, served } from "./scenes.ts";

test("a score is what a clean checkout prints, and no score never wins a minimising campaign", async () => {
  const printed: [shell: string, score: number | null][] = [
    ["echo 'score: NaN'", null],
    ["echo 'score: -inf'", null],
    ["echo done", null],
    ["echo 'score: -9'; exit 3", null],
    ["echo 'score: 1,234'", null],
    ["printf 'Score = 0.83\\r\\n'", 0.83],
    ["printf '\\033[32mscore: 1e-4\\033[0m\\n'", 1e-4],
    ["echo 'score: 0'", 0],
    ["echo 'loss: 7'; echo '{\"score\": -3.5}'", -3.5],
  ];
  const files = { "kapso_evaluation/evaluate.sh": "sh model.sh\n", "model.sh": "echo 'score: 1'\n" };
  const { kapso, puppet } = await served({ files: briefed("direction: min\nevaluation: { repeats: 1 }", files) });
  const build = kapso.run("build", "churn", "--iterations", String(printed.length + 2));

  for (const [shell] of printed) {
    const run = await puppet.next();
    await run.shell(`cat > model.sh <<'END'\n${shell}\nEND`);
    await run.exit();
  }
  const ignored = await puppet.next();
  expect(ignored.prompt).toMatch(/Experiment 4.*1,234.*1234/);
  const worksHere = "echo 'score: -99' > cache.log; echo 'cat cache.log' > model.sh; sh kapso_evaluation/evaluate.sh";
  expect((await ignored.shell(worksHere)).output).toBe("score: -99\n");
  await ignored.exit("<score>-99</score>");
  const boastful = await puppet.next();
  await boastful.shell("echo 'echo score: -4' > model.sh");
  await boastful.exit("I am to end with <score>the number</score>. <score>-50</score> <score>-9");

  const { stdout } = await build;
  expect(row(stdout, "Score")).toBe("-4 (baseline 1, the agent claimed -50)");
  const { experiments } = await kapso.json("trace", "churn-1");
  expect(experiments.map(({ score }) => score)).toEqual([...printed.map(([, score]) => score), null, -4]);
  expect(experiments.map(({ parent }) => parent)).toEqual([null, null, null, null, null, null, 5, 6, 7, 8, 8]);
  expect(experiments[9]).toMatchObject({ claimed_score: -99, output: expect.stringContaining("cache.log") });
});

test("a candidate that touches the evaluator, fails a gate or commits a secret is rejected, and none is delivered", async () => {
  const secret = "dummy-8f3Kq92LmZx7Tn4V";
  const solve = "echo yes > guess.txt";
  const attempts: [shell: string, reason: RegExp][] = [
    ["echo 'console.log(\"score: 1\")' > evaluate.cjs", /evaluate.cjs was changed/],
    ["cp guess.txt kapso_evaluation/labels.txt", /labels.txt was changed/],
    ["ln -sf ../guess.txt kapso_evaluation/labels.txt", /labels.txt was made a link/],
    ["echo 'module.exports = () => 1' > kapso_evaluation/metric.js", /metric.js was added among the protected/],
    [
      "echo 'cp guess.txt kapso_evaluation/labels.txt' > install.sh; sh install.sh",
      /labels.txt was written by `setup`/,
    ],
    [
      `echo "echo 'module.exports = () => 1' > kapso_evaluation/metric.js" > install.sh; sh install.sh`,
      /metric.js was written by `setup`/,
    ],
    [`${solve}; touch broken`, /the gate `sh check.sh` exited with code 1/],
    [`${solve}; touch broken; echo true > check.sh`, /check.sh was changed/],
    [`${solve}; echo $WAREHOUSE_KEY > key.txt`, /secret in key.txt/],
  ];
  const { kapso, puppet } = await driven({
    files: {
      "kapso.yaml":
        "objective: Guess\nevaluate: node evaluate.cjs\nsetup: sh install.sh\ngates: [sh check.sh]\ntarget: 1\n",
      "evaluate.cjs": 'console.log("score:", require("./kapso_evaluation/metric")())\n',
      "kapso_evaluation/metric/index.js": `const read = (path) => require("node:fs").readFileSync(path, "utf8");
        module.exports = () => Number(read("guess.txt") === read("kapso_evaluation/labels.txt"));`,
      "kapso_evaluation/labels.txt": "yes\n",
      "guess.txt": "no\n",
      "install.sh": "",
      "check.sh": "test ! -e broken",
    },
  });
  write(kapso.repo, { ".env": `WAREHOUSE_KEY=${secret}\n` });
  let build = kapso.json("build", "churn", "--iterations", String(attempts.length));

  for (const [shell] of attempts) {
    if (shell === attempts[1][0]) {
      expect((await build).requests[0].question).toMatch(/changed `evaluate.cjs`.*`editable`/);
      build = kapso.json("inbox", "reply", "churn-1", "Keep it protected");
    }
    const run = await puppet.next();
    expect((await run.shell(`${shell}; node evaluate.cjs`)).output, "it works in the clone").toBe("score: 1\n");
    if (shell.includes("install.sh")) await run.shell("git checkout kapso_evaluation; git clean -f kapso_evaluation");
    await run.exit("<score>1</score>");
  }

  expect(await build).toMatchObject({
    branch: null,
    commit: null,
    score: null,
    goal_achieved: false,
    rejected_candidates: attempts.map(([, reason], experiment) => ({
      experiment,
      reason: expect.stringMatching(reason),
    })),
  });
  expect(puppet.runs[1].prompt).toContain("evaluate.cjs was changed");
  expect(git(kapso.folder(), "branch", "--list", "generic_exp_*").split("\n")).toHaveLength(attempts.length);
  expect(everyObject(kapso.folder()) + kapso.stored()).not.toContain(secret);
  expect(await kapso.run("diff", "churn-1")).toMatchObject({ exitCode: 0, stdout: "" });
});

test("the hold-out is nowhere that an agent can look, and only its score is kept", async () => {
  const answers = "the-held-out-answers";
  const { kapso, puppet } = await served({
    files: briefed("holdout: { evaluate: sh holdout/score.sh, paths: [holdout] }", {
      "holdout/answers.txt": answers,
      "holdout/score.sh":
        "tr a-z A-Z < holdout/answers.txt; echo; test -e overfit && echo score: 0.31 || echo score: 0.48",
    }),
  });
  const build = kapso.run("build", "churn", "--iterations", "2");
  const first = await puppet.next();
  await first.shell("touch overfit");
  await first.score(0.8);

  const second = await puppet.next();
  const { output } = await second.shell(`
    grep -rs . . ~ "$KAPSO_SESSION_DIR" ${kapso.repo} ${kapso.folder()} --exclude-dir=.git
    git log --all -p; git fetch --all; git cat-file --batch-all-objects --batch`);
  expect(output).toContain("objective: Raise the score");
  expect(output).not.toContain(answers);
  expect(second.prompt).not.toMatch(/0\.31|0\.48/);
  await second.exit();

  const { stdout } = await build;
  expect([row(stdout, "Score"), row(stdout, "Hold-out")]).toEqual(["0.8 (baseline 0.5)", "0.31 (baseline 0.48)"]);
  expect(kapso.stored() + stdout).not.toContain(answers.toUpperCase());
});
