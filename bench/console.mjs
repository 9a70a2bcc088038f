// Times the console in Chromium, on a real hub that holds 1,000 open items and a campaign of 1,000 experiments.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { chromium } from "playwright-core";
import { stringify } from "yaml";
import { packageFile } from "../dist/lib/package-files.js";
import { findProgram } from "../dist/lib/programs.js";
import { findChromium } from "../scripts/chromium.mjs";
import { stage } from "./stage.mjs";

const size = 1000;
const root = mkdtempSync(join(tmpdir(), "kapso-bench-"));
const env = { PATH: process.env.PATH, HOME: root, KAPSO_HOME: join(root, "home"), KAPSO_PORT: "0" };

process.on("exit", () => rmSync(root, { recursive: true, force: true }));
await layOut();
await stage(env, { items: size, experiments: size });
const hub = execa(process.execPath, [packageFile("dist/app/kapso.js"), "serve", "--no-worker"], {
  env,
  extendEnv: false,
  reject: false,
});
const browser = await chromium.launch({ executablePath: findChromium(findProgram) });
try {
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
  page.setDefaultTimeout(120_000);
  await page.addInitScript(stopwatch);
  await page.goto(await signInLink());
  await page.getByRole("article").waitFor();
  await hubAtRest(page);
  console.log("| What | Runs | Median wait | Longest wait | Page's processor time |\n|---|---|---|---|---|");
  await measure(page, new URL(page.url()).origin);
  console.log(
    `\nChromium ${browser.version()}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}.`,
  );
} finally {
  await browser.close();
  hub.kill();
  await hub;
}

async function measure(page, origin) {
  const row = await tableOn(page);
  const shown = (selector, text) => page.evaluate((wanted) => window.shown(...wanted), [selector, text]);
  const open = async (path, selector, text) => {
    await page.goto(origin + path, { waitUntil: "commit" });
    return shown(selector, text);
  };
  const pressed = async (key, selector, text) => {
    await page.evaluate(
      (wanted) => {
        window.awaited = window.shown(...wanted);
      },
      [selector, text],
    );
    await page.keyboard.press(key);
    return page.evaluate(() => window.awaited);
  };
  const place = (number) => [".deck-bar h2", `${number} of ${size}`];

  const leave = () => page.goto("about:blank");

  await row("Open Needs you", 10, () => open("/", ...place(1)), leave);
  await row("Step to the next card", 30, (run) => pressed("j", ...place(run + 2)));
  await page.keyboard.press("l");
  while ((await page.locator(".deck-bar h2").textContent()) !== place(size)[1]) await page.keyboard.press("End");
  await row("Step back from card 1,000", 30, (run) => pressed("k", ...place(size - run - 1)));
  const movedOn = () => page.locator(".verdict").waitFor({ state: "detached" });
  await row("Answer a card there, until its verdict shows", 10, () => pressed("a", ".verdict", "Answered"), movedOn);

  await row(
    "Open the campaign, with its charts and tree",
    10,
    () => open("/campaigns/churn-1?experiment=500", ".chart .points", ""),
    leave,
  );
  await page.getByRole("listbox").focus();
  await row("Step through the tree", 30, async () => {
    const next = await page.locator(".tree [aria-selected=true] + * .number").textContent();
    return pressed("ArrowDown", ".detail h3", `Experiment ${next}`);
  });
}

/** In the page: the time from the last key, or else from the navigation, until a text has been drawn. */
function stopwatch() {
  let since = 0;
  addEventListener(
    "keydown",
    ({ timeStamp }) => {
      since = timeStamp;
    },
    true,
  );
  window.shown = async (selector, text) => {
    const frame = () => new Promise(requestAnimationFrame);
    while (!document.querySelector(selector)?.textContent.startsWith(text)) await frame();
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - since;
  };
}

/** A wait includes the hub, and whatever else the machine is doing. The main thread's processor time does not. */
async function tableOn(page) {
  const devtools = await page.context().newCDPSession(page);
  const busyMs = async () =>
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value * 1000;
  const median = (values) => `${Math.round(values.toSorted((a, b) => a - b)[values.length >> 1])} ms`;

  return async (name, runs, once, prepare = () => {}) => {
    const waits = [];
    const busy = [];
    for (let run = 0; run < runs; run++) {
      await prepare();
      await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
      const before = await busyMs();
      waits.push(await once(run));
      busy.push((await busyMs()) - before);
      await devtools.send("Performance.disable");
    }
    console.log(`| ${name} | ${runs} | ${median(waits)} | ${Math.round(Math.max(...waits))} ms | ${median(busy)} |`);
  };
}

async function signInLink() {
  for await (const line of createInterface({ input: hub.stdout })) {
    const [link] = /http\S+#code=\S+/.exec(line) ?? [];
    if (link) return link;
  }
  throw new Error(`The hub did not start:\n${(await hub).stderr}`);
}

/** The staged campaigns leave it their folders to write. */
async function hubAtRest(page) {
  for (;;) {
    const { queues } = await page.evaluate(async () => (await fetch("/api/fleet")).json());
    if (queues.every(({ name, active, waiting }) => name !== "chores" || active + waiting === 0)) return;
    await page.waitForTimeout(1000);
  }
}

async function layOut() {
  const repo = join(root, "churn");
  for (const folder of [repo, env.KAPSO_HOME]) mkdirSync(folder);
  const brief = {
    objective: "Raise the score",
    evaluate: "true",
    evaluation: { repeats: 1 },
    budget: { iterations: size + 1 },
  };
  const agents = { implement: { kind: "command", command: ["true"] }, ideate: false, judge: false };
  const config = { projects: { churn: repo }, people: [{ name: "ana", role: "admin" }], agents };
  writeFileSync(join(repo, "kapso.yaml"), stringify(brief));
  writeFileSync(join(env.KAPSO_HOME, "config.yaml"), stringify(config));
  const git = execa({ cwd: repo, env, extendEnv: false });
  await git`git init`;
  await git`git add .`;
  await git`git -c user.name=Bench -c user.email=bench@localhost commit -m Begin`;
}
