import { chmodSync, existsSync, readdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { starterFiles } from "../../../src/rules/harness/starter.ts";
import { checkExperience, pinExperience } from "../../../storage/pinned/experience.ts";
import { checkHarness, pinHarness } from "../../../storage/pinned/harness.ts";
import { commitToLessonStore, readLessonStore } from "../../../storage/pinned/lesson-store.ts";
import { commit, git, pathsAt, repository, scratch, seeded, write } from "../../support/repos.ts";

const card = (title: string, body = "Text") => `---\ntitle: ${title}\n---\n${body}\n`;
const campaign = () => seeded(write(scratch(), { "a.txt": "a" }));

test("a pinned harness is a parentless commit that a worker can fetch, and that later edits do not reach", async () => {
  const { folder } = await campaign();
  const files = starterFiles("sql");
  const source = write(scratch(), { ...files, ".env": "A=1", "prod.env": "A=1", "node_modules/a/a.js": "" });
  chmodSync(join(source, "verify.mjs"), 0o755);

  const pinned = await pinHarness(folder, source, scratch());
  expect(await pinHarness(folder, source, scratch())).toEqual(pinned);
  write(source, { "instructions.md": "Something else." });

  const worker = repository({});
  git(worker, "fetch", folder, `refs/kapso/pinned/${pinned.commit}`);
  expect(git(worker, "rev-list", "FETCH_HEAD")).toBe(pinned.commit);
  expect(pathsAt(worker, pinned.commit)).toEqual(Object.keys(files).sort());
  expect(git(worker, "show", `${pinned.commit}:instructions.md`)).toBe(pinned.instructions);
  expect(git(worker, "ls-tree", pinned.commit, "verify.mjs")).toMatch(/^100755/);
  expect((await checkHarness(source, scratch())).hash).not.toBe(pinned.hash);
  expect(git(folder, "status", "--porcelain")).toBe("");
});

test("a git reference may name a tag and a folder", async () => {
  const source = repository({});
  write(join(source, "kits/sql"), starterFiles("sql"));
  git(source, "tag", "v1", commit(source));
  commit(source, { "kits/sql/harness.yaml": "name: sql\nversoin: 2" });
  const check = (tail: string) => checkHarness(`file://${source}${tail}`, scratch());

  expect(await check("#v1:kits/sql")).toMatchObject({ version: "0.1.0", source: `file://${source}#v1:kits/sql` });
  await expect(check("#:kits/sql")).rejects.toThrow("#:kits/sql/harness.yaml:2: versoin: unknown key");
  await expect(check("#v1:kits/none")).rejects.toThrow("has no folder `kits/none`");
  await expect(checkHarness(`${source}#v2`, scratch())).rejects.toThrow('no branch, tag or commit "v2". Give `#REF`');
});

test("a link and an oversized folder are refused", async () => {
  const linked = write(scratch(), starterFiles("sql"));
  symlinkSync(join(write(scratch(), { private: "x" }), "private"), join(linked, "notes"));

  await expect(checkHarness(linked, scratch())).rejects.toThrow("notes: it is a link");
  await expect(checkHarness(write(scratch(), { big: Buffer.alloc(21 << 20) }), scratch())).rejects.toThrow("20 MB");
});

test("only a source's cards are pinned, and it says where they came from", async () => {
  const { folder } = await campaign();
  const cited = "---\ntitle: B\nevidence: { campaign: churn-7, experiment: 0 }\n---\nText";
  const source = repository({ "README.md": "# Ours", "db/a.md": card("A"), "b.md": cited, "run.sh": "" });

  const pinned = await pinExperience(folder, `file://${source}`, "shared", scratch());

  expect(pinned).toMatchObject({
    kind: "git",
    scope: "shared",
    head: git(source, "rev-parse", "HEAD"),
    provenance: "2 cards; evidence from churn-7; 1 with no evidence",
  });
  expect(pathsAt(folder, pinned?.commit ?? "")).toEqual(["b.md", "db/a.md"]);
  const edited = await checkExperience(write(source, { "c.md": card("C") }), scratch());
  expect(edited.provenance).toMatch(/^3 cards.*with uncommitted changes$/);
});

test("only a bank may be absent, any source may be empty, and none may be broken", async () => {
  const { folder } = await campaign();
  const pin = (path: string, scope: "project" | "shared") => pinExperience(folder, path, scope, scratch());
  const broken = write(scratch(), { "a.md": "---\ntitle: A\ntgas: x\n---\nText" });

  expect(await pin(join(scratch(), "none"), "project")).toBeNull();
  await expect(pin(join(scratch(), "none"), "shared")).rejects.toThrow("There is no folder");
  expect(await pin(scratch(), "shared")).toMatchObject({ kind: "folder", head: null, provenance: "0 cards" });
  await expect(pin(broken, "project")).rejects.toThrow(`${broken}/a.md:3: tgas: unknown key`);
});

test("commits to a new bank at the same moment all count, also on one card", async () => {
  const bank = join(scratch(), "banks/churn");
  const append = (word: string) =>
    commitToLessonStore(bank, ([old]) => ({ "a.md": card("A", (old?.body ?? "") + word) }), word);

  await Promise.all([append("x"), commitToLessonStore(bank, { "b.md": card("B") }, "b"), append("y")]);

  expect((await readLessonStore(bank)).map(({ body }) => body)).toEqual(["xy", "Text"]);
  expect(git(bank, "log", "--format=%s")).toBe("y\nb\nx");
  expect(git(bank, "status", "--porcelain")).toBe("");
});

test("another process's lock is waited for, and a dead one's is taken over", async () => {
  const bank = write(scratch(), { ".kapso.lock": "" });
  const staleAt = Date.now() + 500;
  utimesSync(join(bank, ".kapso.lock"), 0, new Date(staleAt - 5000));
  const onceFree = () => ({ [Date.now() >= staleAt ? "waited.md" : "barged-in.md"]: card("A") });

  await commitToLessonStore(bank, onceFree, "Learn");

  expect(readdirSync(bank)).toEqual([".git", "waited.md"]);
});

test("a commit leaves people's own edits alone, and the same cards again make none", async () => {
  const bank = write(repository({ "mine.md": card("Mine") }), { "mine.md": card("Edited") });
  git(bank, "add", "mine.md");

  expect(await commitToLessonStore(bank, { "a.md": card("A") }, "Learn")).toBe(git(bank, "rev-parse", "HEAD"));
  expect(await commitToLessonStore(bank, { "a.md": card("A") }, "Learn")).toBeNull();
  expect(git(bank, "status", "--porcelain")).toBe("M  mine.md");
});

test.each([{ "../a.md": card("A") }, { ".git/a.md": card("A") }, { "a.md": "No front matter" }])(
  "a bank takes only sound cards, within itself (%#)",
  async (files) => {
    const bank = join(scratch(), "bank");

    await expect(commitToLessonStore(bank, files, "Learn")).rejects.toThrow("a.md");
    expect(existsSync(bank)).toBe(false);
  },
);
