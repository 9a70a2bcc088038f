import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { PolicyRule } from "../../../../config/policy.ts";
import { judgeCall } from "../../../../src/rules/policy/rules.ts";

const rule = (
  action: PolicyRule["action"],
  tool: string | null,
  command: string | null = null,
  reason: string | null = null,
) => ({ action, tool, command, reason });
const judge = (rules: PolicyRule[], mode: "auto" | "ask", command: string, tool = "shell") =>
  judgeCall(rules, mode, { tool, command, untrusted: false });

const guards = [
  rule("deny", "shell", "git push", "Kapso saves the branch."),
  rule("deny", null, "rm -rf"),
  rule("ask", "shell", "pip install"),
  rule("deny", "edit", ".github/*"),
];
const permits = [rule("allow", "shell", "npm test"), rule("allow", "shell", "ls"), rule("allow", null, "CI=*")];

describe("with rules that guard, in auto mode", () => {
  test.each([
    "git push",
    "/usr/bin/git -C repo --no-pager push origin",
    `"g"i\\t 'pu'$'\\x73h'`,
    "git \\\n push",
    "make && git push || true",
    "ls | git push &",
    "echo $(git push)",
    'echo "`git push`"',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell's own syntax
    "echo ${x:-$(git push)}",
    "echo $(( $(git push) + 1 ))",
    "diff <(git push) a",
    "cat <<END\n$(git push)\nEND",
    "x=$(git push)",
    "[[ -n $(git push) ]]",
    "f() { git push; }",
    "case a in a) git push;; esac",
    "A=1 env -u B C=2 git push",
    "sudo -u root nohup nice -n5 timeout -s KILL 5 git push",
    "time -p git push",
    "/usr/bin/time -f %e git push",
    "echo origin | xargs -n 1 git push",
    "bash -o pipefail -ec 'git push'",
    "eval git push",
    "trap 'git push' EXIT",
    "find . -name a -exec rm -r -f {} +",
    "rm build -fvr",
    "echo x > ./a/../.github/ci.yml",
    "{ ls; } &>> .github/ci.yml",
    "pip install a; git push",
    "git push; echo 'unclosed",
  ])("denies %j", (line) => {
    expect(judge(guards, "auto", line).action).toBe("deny");
  });

  test.each([
    "pip install torch",
    "echo 'unclosed",
    "echo $(if)",
    "$GIT push",
    "git $VERB",
    "git {push,origin}",
    "/usr/bin/gi? push",
    "echo push | xargs git",
    "echo 'git push' | xargs -I % sh -c %",
    'sh -c "$LINE"',
    "echo git push | sh",
    "bash <<END\ngit push\nEND",
    "env -S 'git push'",
    "flock lock -c 'git push'",
    "su -c 'git push'",
    'ls > "$OUT"',
    `${"nohup ".repeat(50)}ls`,
    `${"$(".repeat(5000)}ls${")".repeat(5000)}`,
    `echo ${"a".repeat(100_000)}`,
  ])("asks about line %#", (line) => {
    expect(judge(guards, "auto", line).action).toBe("ask");
  });

  test.each([
    "",
    "git status # git push",
    "echo git push",
    "git commit -m push",
    `git commit -m "$(cat <<'END'\n$(git push)\nEND\n)"`,
    "[ -f a ] && rm -f a *.o",
    "python train.py > log.txt 2>&1",
    "bash run.sh",
    "SHELL=/bin/sh make",
    "command -v git",
  ])("allows %j", (line) => {
    expect(judge(guards, "auto", line).action).toBe("allow");
  });
});

test.each([
  ["npm test -- --watch $FILE", "allow"],
  ["cd app && CI=1 timeout 60 npm test 2>&1 >/dev/null | ls", "allow"],
  ["sh -c 'npm test'", "allow"],
  ["npm testing", "ask"],
  ["npm $VERB", "ask"],
  ["./ls", "ask"],
  ["./nohup ls", "ask"],
  ["sudo ls", "ask"],
  ["env", "ask"],
  ["PATH=. ls", "ask"],
  ["env PATH=. ls", "ask"],
  ["ls > notes.txt", "ask"],
  ["ls $(make)", "ask"],
  ["npm test; make", "ask"],
])("with rules that permit, in ask mode, %j gets %s", (line, action) => {
  expect(judge(permits, "ask", line).action).toBe(action);
});

test.each([
  ["web", "https://docs.example.com/a?b", "allow"],
  ["web", "https://DOCS.example.com./a", "allow"],
  ["web", "https://other.test/.example.com/", "deny"],
  ["web", "https://docs.example.com@other.test/", "deny"],
  ["web", '{"query":"a.example.com"}', "deny"],
  ["edit", "src/a.ts\n+.github/", "allow"],
  ["edit", "src/../a.ts\n+x", "ask"],
  ["mcp:crm/delete_all", "{}", "deny"],
  ["mcp:wiki/read", "{}", "ask"],
])("the first rule that matches decides: %s %j gets %s", (tool, command, action) => {
  const rules = [
    rule("allow", "web", "*.example.com"),
    rule("deny", "web"),
    rule("allow", "edit", "src/*"),
    rule("deny", "mcp:crm/*"),
  ];

  expect(judge(rules, "ask", command, tool).action).toBe(action);
});

test("it says which rule decided", () => {
  const said = ["ls; git push", "git $VERB", "$GIT", "ls"].map((line) => judge(guards, "auto", line).rule);

  expect(said).toEqual([
    'rule 1 (deny shell "git push"): Kapso saves the branch.',
    'once it runs, the line may match rule 1 (deny shell "git push"): Kapso saves the branch.',
    "the line could not be checked: a program's name is known only once it runs",
    "approvals.mode is auto",
  ]);
});

test("a line that cannot be read is allowed only where no line could be held", () => {
  expect(judge([rule("deny", "web")], "auto", "$GIT push").action).toBe("allow");
  expect(judge([rule("deny", "shell")], "auto", "$GIT push").action).toBe("deny");
});

describe("however a command is wrapped", () => {
  const quoted = (line: string) => `'${line.replaceAll("'", "'\\''")}'`;
  const prefixes = ["", "env ", "nohup ", "time ", "timeout 5 ", "nice -n 1 ", "command ", "exec "];
  const wrap = fc.constantFrom<(line: string) => string>(
    (line) => `ls && ${line}`,
    (line) => `${line} | ls`,
    (line) => `ls\n${line}`,
    (line) => `( ${line} )`,
    (line) => `ls "$( ${line} )"`,
    (line) => `ls <( ${line} )`,
    (line) => `if ls; then ${line}; fi`,
    (line) => `for i in a; do ${line}; done`,
    (line) => `eval ${quoted(line)}`,
    ...prefixes.map((prefix) => (line: string) => `${prefix}bash -c ${quoted(line)}`),
  );

  test.each([
    ["git push", "deny"],
    ["make", "ask"],
    ["npm test", "allow"],
  ])("%s still gets %s", (command, action) => {
    const lines = fc
      .array(wrap, { maxLength: 5 })
      .map((wraps) => wraps.reduce((line, around) => around(line), command));
    const property = fc.property(lines, (line) => judge([...guards, ...permits], "ask", line).action === action);

    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

test("no text after a denied command's line makes it pass, or makes the policy throw", () => {
  const noise = fc.string({ unit: fc.constantFrom(..."$(){}[]<>|&;'\"`\\\n #=*-a", "sh -c ", "xargs ", "if ", "<<a") });
  const property = fc.property(noise, (text) => judge(guards, "auto", `git push\n${text}`).action === "deny");

  fc.assert(property, { seed: 5, numRuns: 1000 });
});
