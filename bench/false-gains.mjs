// Real campaigns in which nothing can be gained: the agent changes only a comment, and Kapso times the program while
// another process is busy on and off.
//   node bench/false-gains.mjs [campaigns] [experiments in each]
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";

const [campaigns = 40, experiments = 3] = process.argv.slice(2).map(Number);
const command = join(import.meta.dirname, "../dist/app/kapso.js");
const root = mkdtempSync(join(tmpdir(), "kapso-false-gains-"));

const agent = {
  kind: "command",
  command: ["/bin/sh", "-c", 'cat > /dev/null; echo "// $KAPSO_SESSION_ID" >> work.js'],
};
const files = {
  "kapso/config.yaml": JSON.stringify({ agents: { implement: agent, ideate: false, judge: false } }),
  "idle/kapso.yaml": "objective: Go faster\nevaluate: node work.js\nmetric: wall_time\neditable: [work.js]\n",
  "idle/work.js": "let sum = 0;\nfor (let n = 0; n < 2e7; n++) sum += n % 7;\n",
};
for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}

const env = { PATH: process.env.PATH, HOME: root, KAPSO_HOME: join(root, "kapso"), KAPSO_PORT: "0" };
const kapso = (...args) => execa(process.execPath, [command, ...args], { env, extendEnv: false, reject: false });

/** Busy and idle in turn, for up to five seconds each. */
const onAndOff = `(function turn() {
  for (const until = Date.now() + 5000 * Math.random(); Date.now() < until; );
  setTimeout(turn, 5000 * Math.random());
})();`;
const neighbour = execa(process.execPath, ["-e", onAndOff], { reject: false });
const hub = kapso("serve");

try {
  await new Promise((resolve) => hub.stdout.on("data", (text) => String(text).includes("Kapso is ready") && resolve()));
  const verdicts = [];
  for (let number = 1; number <= campaigns; number++) {
    const { stdout } = await kapso("build", join(root, "idle"), "--iterations", String(experiments), "--json");
    const { gain, score, baseline } = JSON.parse(stdout);
    verdicts.push(gain);
    console.log(
      `${number}: ${gain.verdict}, ${baseline.toFixed(3)} s to ${score.toFixed(3)} s, ${gain.runs} closing pairs`,
    );
  }
  const gains = verdicts.filter(({ verdict }) => verdict === "gain").length;
  const closed = verdicts.filter(({ runs }) => runs > 0).length;
  console.log(
    `\n${gains} of ${campaigns} campaigns reported a gain. ${closed} had a lead that went to a closing comparison.`,
  );
} finally {
  neighbour.kill();
  hub.kill();
  await Promise.all([neighbour, hub]);
  rmSync(root, { recursive: true, force: true });
}
