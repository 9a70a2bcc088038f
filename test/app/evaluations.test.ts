import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { row } from "../support/installation.ts";
import { briefed, served } from "./scenes.ts";

/** An evaluation that sends score.txt to the test, and prints the score that `answer` gives for it. */
async function metered(answer: (written: string) => number | string = (written) => written) {
  const asked: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    asked.push(url.slice(1));
    response.end(`score: ${answer(url.slice(1))}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const script = `node -e 'fetch("${url}/" + process.argv[1]).then((got) => got.text()).then(console.log)' $(cat score.txt)`;
  return { asked, url, files: { "kapso_evaluation/evaluate.sh": script } };
}

test("run_evaluation measures a tree once, and a final tree that is unchanged keeps that score", async () => {
  const { asked, files } = await metered();
  const { kapso, puppet } = await served({ files: briefed("evaluation: { repeats: 1, exclusive: true }", files) });
  const build = kapso.json("build", "churn", "--iterations", "2");

  const first = await puppet.next();
  await first.shell("echo 0.6 > score.txt");
  expect(await first.call("run_evaluation")).toContain("score 0.6");
  await first.shell("echo measured >> changes.log; echo finish > PLAN.md");
  expect(await first.call("run_evaluation")).toContain("score 0.6");
  await first.exit();

  const second = await puppet.next();
  await second.shell("echo 0.9 > score.txt");
  expect(await second.call("run_evaluation")).toContain("score 0.9");
  await second.score(0.7, 0.9);

  expect(await build).toMatchObject({ branch: "generic_exp_1", score: 0.7, claimed_score: 0.9 });
  expect(asked).toEqual(["0.5", "0.6", "0.9", "0.7"]);
});

test("an evaluation can be cut off from the network and timed out, and the first session is told why", async () => {
  const { asked, url, files } = await metered();
  const { kapso, puppet } = await served({
    files: briefed("evaluation: { network: false, timeout: 5s, repeats: 1 }", {
      "kapso_evaluation/evaluate.sh": "sh model.sh",
      "model.sh": files["kapso_evaluation/evaluate.sh"],
    }),
  });
  const build = kapso.run("build", "churn", "--iterations", "2");

  const first = await puppet.next();
  expect(first.prompt).toMatch(new RegExp(`The baseline: no score.*ECONNREFUSED ${new URL(url).host}`, "s"));
  expect(asked).toEqual([]);
  expect((await first.shell("sh model.sh")).output, "the session has the network").toBe("score: 0.5\n");
  await first.shell("echo 'echo score: 0.9; sleep 600' > model.sh");
  await first.exit();

  const second = await puppet.next();
  expect(second.prompt).toContain("The evaluation was ended after 5s.");
  await second.shell("echo 'echo score: 0.6' > model.sh");
  await second.exit();

  expect(row((await build).stdout, "Score")).toBe("0.6");
});

test("an exclusive evaluation waits until the other lane's session has left", async () => {
  const { asked, files } = await metered();
  const { kapso, puppet } = await served({ files: briefed("evaluation: { repeats: 1, exclusive: true }", files) });
  const build = kapso.json("build", "churn", "--iterations", "2", "--lanes", "2");
  const [one, other] = [await puppet.next(), await puppet.next()];

  await one.score(0.6);
  await expect.poll(() => kapso.record("status.json").phase).toContain("queued: measuring experiment");
  expect((await kapso.json("status", "churn-1")).phase).toContain("queued: measuring experiment");
  await other.score(0.7);

  expect(await build).toMatchObject({ score: 0.7 });
  expect(asked).toEqual(["0.5", "0.6", "0.7"]);
});

test("on a noisy metric a lucky run is no gain, and a real one is reported with the interval of fresh runs", async () => {
  const draws = {
    "0.5": [0.49, 0.51, 0.48, 0.52],
    lucky: [0.95, 0.47, 0.51],
    better: [0.99, 0.9, 0.92, 0.87, 0.89],
  };
  const { files } = await metered((written) => draws[written].shift());
  const { kapso, puppet } = await served({ files: briefed("target: 0.85\nevaluation: { repeats: 2 }", files) });

  const build = kapso.run("build", "churn", "--iterations", "1");
  await (await puppet.next()).score("lucky");
  const { stdout } = await build;
  expect([row(stdout, "Gain"), row(stdout, "Goal achieved")]).toEqual(["no measurable gain", "no"]);

  const resume = kapso.json("build", "--resume", "churn-1", "--iterations", "2");
  await (await puppet.next()).score("better");
  const { gain, ...solution } = await resume;
  expect(solution).toMatchObject({ branch: "generic_exp_1", goal_achieved: true, score: expect.closeTo(0.88) });
  // The mean of 0.87 and 0.89, give or take 12.706 standard errors of 0.01.
  expect(gain).toMatchObject({ verdict: "gain", runs: 2, candidate: { low: expect.closeTo(0.753, 3) } });
  expect(Object.values(draws).flat()).toEqual([]);
});
