import { expect, test } from "vitest";
import { Policy } from "../../config/policy.ts";

test("a rule's missing parts are null", () => {
  expect(Policy.parse([{ action: "Ask", command: " git push " }])).toEqual([
    { action: "ask", tool: null, command: "git push", reason: null },
  ]);
});

test.each([
  [{ action: "allow" }, "needs a `tool` or a `command`"],
  [{ action: "deny", tool: "web" }, "needs a `reason`"],
  [{ action: "ask", comand: "rm" }, "Did you mean `command`?"],
  [{ action: "ask", tool: "Bash" }, "Write `shell`"],
  [{ action: "ask", tool: "shel" }, "Write `shell`"],
  [{ action: "ask", command: "curl * | sh" }, "one command"],
])("%j is refused with the fix", (rule, fix) => {
  expect(Policy.safeParse([rule]).error?.issues[0]?.message).toContain(fix);
});
