import { expect, test } from "vitest";
import { similarTo } from "../../../../src/rules/policy/similar.ts";

const like = (tool: string, command: string, untrusted = false) => similarTo({ tool, command, untrusted });

test.each([
  [
    "shell",
    "python train.py --lr 0.1",
    "python train.py --lr=0.2",
    'single commands that begin "python train.py", with the options --lr',
  ],
  ["shell", "git add a.txt", "git add b.txt", 'single commands that begin "git add", with no options'],
  ["shell", "make && make test", "make && make test", "this same line"],
  ["edit", "src/a.ts\n+a", "src/b.ts\n+b", "edits to files directly in src/"],
  ["web", "https://example.com/a", "https://example.com/b", "pages on example.com"],
  ["mcp:crm/find", '{"a":1}', "{}", "every call to crm/find"],
])("%s: %j is like %j", (tool, one, other, words) => {
  expect(like(tool, one)).toEqual({ key: like(tool, other)?.key, words });
});

test.each([
  ["shell", "git push", "git push --force"],
  ["shell", "npm run build", "npm run deploy"],
  ["shell", "npm test", "npm test; make"],
  ["shell", "npm test", "npm test > a.txt"],
  ["shell", "npm test", "PATH=. npm test"],
  ["shell", "python -c 'print(1)'", "python -c 'print(2)'"],
  ["edit", "src/a.ts\n", "src/deep/a.ts\n"],
  ["web", "https://example.com/", "https://example.com.other.test/"],
])("%s: %j is not like %j", (tool, one, other) => {
  expect(like(tool, one)?.key).toBeDefined();
  expect(like(tool, one)?.key).not.toBe(like(tool, other)?.key);
});

test.each([
  ["shell", "rm build"],
  ["shell", "nohup sudo make"],
  ["shell", "make $TARGET"],
  ["shell", "echo 'unclosed"],
  ["edit", "/etc/hosts\n"],
  ["edit", "../a\n"],
  ["edit", ".git/config\n"],
  ["SendMessage", "{}"],
])("%s: %j is like nothing", (tool, command) => {
  expect(like(tool, command)).toBeNull();
});

test("a call is not like itself once outside text has entered the turn", () => {
  expect(like("shell", "npm test", true)?.key).not.toBe(like("shell", "npm test")?.key);
});
