import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSettings } from "../../config/load-settings.ts";
import { InputError } from "../../lib/errors/input-error.ts";
import { savedAs, scratchFolder } from "./saved-files.ts";

function load(content, home = scratchFolder()) {
  writeFileSync(join(home, "config.yaml"), content);
  return loadSettings({ home, configFile: join(home, "config.yaml") });
}

const config = `projects:
  churn:
    repo: /srv/churn
    channels: [C0123456789, 1180351110224678912]
    members: [Zoë]
people:
  - { name: zoë, role: admin, slack: U0123456789, discord: 80351110224678913 }
inbox: { stop_grace_seconds: "30" }
`;

test("with no config, the defaults hold", () => {
  const home = scratchFolder();
  expect(loadSettings({ home, configFile: join(home, "config.yaml") })).toMatchObject({
    projects: [],
    people: [],
    agents: { implement: { kind: "claude-code", model: null, command: null, env: [] }, ideate: true, judge: true },
    inbox: { enabled: true, stopGraceSeconds: 120, registry: join(home, "campaigns.jsonl") },
    sandbox: "auto",
  });
});

test("a config that KAPSO_CONFIG names must exist", () => {
  const home = scratchFolder();
  expect(() => loadSettings({ home, configFile: join(home, "other.yaml") })).toThrow(/^KAPSO_CONFIG: .*does not exist/);
});

test("the config merges over the defaults key by key, and unquoted ids keep every digit", () => {
  expect(load(config)).toMatchObject({
    projects: [{ name: "churn", channels: ["C0123456789", "1180351110224678912"], members: ["zoë"] }],
    people: [{ name: "zoë", role: "admin", discord: "80351110224678913" }],
    inbox: { enabled: true, stopGraceSeconds: 30 },
  });
});

test.each(savedAs)("a config reads the same with %s", (_, save) => {
  const home = scratchFolder();
  expect(load(save(config), home)).toEqual(load(config, home));
});

test("paths start at the config's folder, and git URLs are left alone", () => {
  const home = scratchFolder();
  writeFileSync(join(home, "search.mjs"), "");
  const { projects, agents } = load(
    `projects: { a: ./a, b: "git@example.com:team/b.git", c: { repo: ~/c, env_file: c.env } }
agents: { implement: { kind: command, command: [node, search.mjs, --fast] } }`,
    home,
  );
  expect(projects.map(({ repo }) => repo)).toEqual([
    join(home, "a"),
    "git@example.com:team/b.git",
    join(homedir(), "c"),
  ]);
  expect(projects[2].envFile).toBe(join(home, "c.env"));
  expect(agents.implement.command).toEqual(["node", join(home, "search.mjs"), "--fast"]);
});

test("a step's agent with no kind is a variation on the implementer", () => {
  const { agents } = load("agents: { implement: { kind: codex, env: [PROXY] }, judge: { model: small }, ideate: no }");
  expect(agents.judge).toEqual({ kind: "codex", model: "small", command: null, env: ["PROXY"] });
  expect(agents.ideate).toBe(false);
});

test.each([
  ["sandbox: auto\ninbox:\n  enabeld: false", /yaml:3: inbox\.enabeld: unknown key\. Did you mean `enabled`\?/],
  ["projects:\n  churn:\n    rpeo: /srv", /yaml:3: projects\.churn\.rpeo: .*Did you mean `repo`/],
  ["projects:\n  ../up: /srv", /yaml:2: .*a project's name is up to 40/],
  ["projects: { a: /a, A: /b }", /given twice/],
  ["projects: { a: { repo: /a, channels: [general] } }", /channels\[0\]: `general` is not a channel id/],
  ["people: [{ name: ana }]\nprojects: { a: { repo: /a, members: [anna] } }", /yaml:2: .*Did you mean `ana`/],
  ["people:\n  - { name: a, slack: U1 }\n  - { name: b, slack: U1 }", /yaml:3: people\[1\]\.slack: .*belongs to a/],
  ["people: [{ name: a, role: amdin }]", /Did you mean `admin`/],
  ["groups: [{ discord: ops }]", /`ops` is not a Discord role id\. .*Copy Role ID/],
  ["groups: [{ role: admin }]", /it names no group\. Give `slack` or `discord`/],
  ["agents: { implement: command }", /needs its program/],
  ["agents: { implement: { kind: command, command: a | b } }", /no shell reads this command/],
  ["inbox: { stop_grace_seconds: -1 }", /out of range/],
  ["concurrency: { sessions: 0 }", /whole number from 1/],
  ["inbox: true", /inbox: expected keys and values/],
  ["- sandbox", /yaml:1: expected keys and values/],
])("%j is refused with its place, cause and fix", (content, message) => {
  expect(() => load(content)).toThrow(InputError);
  expect(() => load(content)).toThrow(message);
});

test("a value put where a variable's name belongs is not repeated", () => {
  expect(() => load("agents: { implement: { env: [KEY=hunter22] } }")).toThrow(
    /^(?!.*hunter22).*only the variable's name/,
  );
});

test("a config over 1 MB is refused", () => {
  expect(() => load("#".repeat(1024 * 1024 + 1))).toThrow("over the limit of 1 MB");
});
