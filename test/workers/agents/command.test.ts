import { expect, test } from "vitest";
import type { Memo } from "../../../src/model/runs.ts";
import { commandAgent } from "../../../workers/agents/command/command.ts";
import { bench } from "./bench.ts";

const sh = (script: string) => ({ command: ["sh", "-c", script] });

test("a script gets its prompt, its variables and the tools, and its folder again after a pause", async () => {
  const { run, file, tools, activity } = await bench("command", { HUB_SECRET: "dummy" });
  file("operator/search/message.mjs", 'export default "from beside the script";');
  const script = file(
    "operator/search/agent.mjs",
    `import { appendFileSync, readFileSync } from "node:fs";
    import message from "./message.mjs";
    const { env } = process;
    await fetch(env.KAPSO_TOOLS_URL, {
      method: "POST",
      headers: {
        authorization: "Bearer " + env.KAPSO_TOOLS_TOKEN,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "notify_user", arguments: { message } } }),
    });
    appendFileSync(env.KAPSO_SESSION_DIR + "/told", readFileSync(0));
    const told = readFileSync(env.KAPSO_SESSION_DIR + "/told");
    console.log([env.KAPSO_ROLE, env.KAPSO_EXPERIMENT, env.KAPSO_SESSION_ID, env.KAPSO_RESUMED, env.HUB_SECRET, told].join());
    console.log("<cost_usd>0.25</cost_usd>");`,
  );

  const first = await run("Begin.", { command: ["node", script] });
  await run("Go on.", { command: ["node", script], memo: first.memo });

  expect(first).toMatchObject({ ending: { kind: "finished" }, acted: true, spend: { costUsd: 0.25 } });
  expect(activity).toEqual(["implement,0,s1,,,Begin.", "implement,0,s1,1,,Begin.Go on."]);
  expect(tools.notices).toEqual(["from beside the script", "from beside the script"]);
});

test("it cannot hold its steps, so with a gate it is not started", async () => {
  const { run } = await bench("command");

  const outcome = await run("", { ...sh("echo ran"), gate: async () => ({ allow: true }) });

  expect(outcome).toMatchObject({ text: "", ending: { fault: { cause: expect.stringContaining("cannot hold") } } });
});

test("the variables that the config names are passed on, and those named like secrets are secrets", async () => {
  const { run, hostEnv } = await bench("command", { SEARCH_KEY: "dummy", REGION: "eu" });
  const settings = {
    kind: "command" as const,
    model: null,
    env: ["SEARCH_KEY", "REGION"],
    ...sh("echo $SEARCH_KEY $REGION"),
  };

  expect((await run("", { settings })).text).toBe("dummy eu\n");
  expect(await commandAgent().secrets(settings, hostEnv)).toEqual(["dummy"]);
});

test("a 300 KB prompt arrives whole", async () => {
  const { run } = await bench("command");

  expect(Number((await run("x".repeat(300_000), sh("wc -c"))).text)).toBe(300_000);
});

test.each(["", "<cost_usd></cost_usd>", "<cost_usd>-1</cost_usd>", "<cost_usd>cheap</cost_usd>"])(
  "after %j the cost is unknown, not zero",
  async (output) => {
    const { run } = await bench("command");

    expect((await run(output, sh("cat"))).spend.costUsd).toBeNull();
  },
);

test.each([
  ["never exits", "cat; exec sleep 300"],
  ["leaves a child holding the pipe", "sleep 300 & cat"],
  ["is silent before its result", "echo '<cost_usd>1</cost_usd>'; sleep 0.3; cat"],
])("a program that %s has its result counted", async (_, script) => {
  const { run } = await bench("command");

  const outcome = await run("<score>1</score>\n", { ...sh(script), agent: commandAgent(50) });

  expect(outcome).toMatchObject({ ending: { kind: "finished" }, text: expect.stringContaining("<score>1</score>") });
});

test("a program that floods standard error and fails is the experiment's error, with its last words", async () => {
  const { run } = await bench("command");

  const { ending } = await run("", sh("yes noise | head -c 50000000 >&2; echo last words >&2; exit 3"));

  expect(ending).toEqual({ kind: "error", error: expect.stringMatching(/code 3: .{0,4096}last words$/s) });
});

test("a stop ends it, and its prompt comes again until a run has noted something in the session's folder", async () => {
  const { start, run, activity } = await bench("command");
  async function stopAfter(script: string, prompt: string, memo: Memo | null) {
    activity.length = 0;
    const running = start(prompt, { ...sh(`${script}; echo working; sleep 300`), memo });
    await expect.poll(() => activity).toEqual(["working"]);
    expect(await running.say("Use trees.")).toBe(false);
    running.stop();
    const outcome = await running.outcome;
    expect(outcome).toMatchObject({ ending: { kind: "stopped" }, acted: true });
    return outcome.memo;
  }

  const unread = await stopAfter("true", "The task.", null);
  const unnoted = await stopAfter("cat > /dev/null", "The reply.", unread);
  const noted = await stopAfter("cat > $KAPSO_SESSION_DIR/told", "Go on.", unnoted);
  const last = await run("And on.", { ...sh("cat $KAPSO_SESSION_DIR/told; echo ' | '; cat"), memo: noted });

  expect(last.text).toBe("The task.\nThe reply.\nGo on. | \nAnd on.");
});

test("a program, a script or an interpreter that is missing is a fault", async () => {
  const { run, file, at } = await bench("command");
  const orphan = file("operator/search/agent", "#!/no/such/python\n", 0o755);

  for (const command of [["no-such-agent"], [orphan], ["node", at("operator/search/gone.mjs")]]) {
    const outcome = await run("", { command });

    expect(outcome, command.join(" ")).toMatchObject({
      ending: { fault: { kind: "program" } },
      acted: false,
      memo: null,
    });
  }
});

test("it does not continue another agent's conversation", async () => {
  const { run } = await bench("command");

  const { ending } = await run("", { ...sh("true"), memo: { program: "codex" } });

  expect(ending).toMatchObject({ fault: { kind: "transcript" } });
});

test("the check names a script that is not there", async () => {
  const settings = { kind: "command", model: null, command: ["sh", "/no/such/agent.sh"], env: [] };

  expect(await commandAgent().check(settings, { PATH: "/bin" })).toMatchObject({
    fault: { cause: "its script /no/such/agent.sh does not exist" },
  });
});
