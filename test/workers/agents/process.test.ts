import { describe, expect, test } from "vitest";
import { agentPrograms, say } from "../../support/agents.ts";
import { scriptedBench } from "./bench.ts";

const flood = "yes noise | head -c 50000000 >&2";

describe.each(agentPrograms)("%s, started by a wrapper that misbehaves,", (kind) => {
  const wrapped = (script: string) => ({ command: ["sh", "-c", script, kind === "codex" ? "codex" : "claude"] });

  test.each([
    ["never exits", '"$0" "$@"; exec sleep 300'],
    ["floods standard error and leaves a child holding the pipe", `sleep 300 & ${flood}; exec "$0" "$@"`],
  ])("has its result counted when that %s", async (_, script) => {
    const { run } = await scriptedBench(kind, () => say("<score>1</score>"));

    expect(await run("Begin.", wrapped(script))).toMatchObject({
      ending: { kind: "finished" },
      text: "<score>1</score>\n",
      memo: { id: expect.any(String) },
    });
  });

  test("is a fault with its last words when that dies before the model answers", async () => {
    const { run } = await scriptedBench(kind, () => say("Done."));

    const { ending } = await run("Begin.", wrapped(`echo not JSON; ${flood}; echo last words >&2; exit 3`));

    const cause = expect.stringMatching(/^\w+ exited with code 3: .{0,4096}last words$/s);
    expect(ending).toMatchObject({ kind: "fault", fault: { cause } });
  });
});
