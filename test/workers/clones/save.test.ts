import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { everyObject, git, read, write } from "../../support/repos.ts";
import { hub } from "./hub.ts";

const SECRET = "dummy-4f9a1c7e2b8d6035";

test.for(["bubblewrap", "none"] as const)(
  "a save is one commit by Kapso, and a later run resumes it (%s)",
  async (mode) => {
    const { open, folder, seed, runRefs } = await hub({ "model.py": "v1\n", "old.py": "" }, { mode });
    const first = await open();
    await first.sh(`echo v2 > model.py; git commit -qam mine; rm old.py; echo hello > "$SESSION/turns"
    echo 'echo ran' > run.sh; chmod +x run.sh; ln -s model.py link; git config commit.gpgSign true`);
    const saved = await first.save({ message: "Try a forest" });
    await first.remove();

    expect(git(folder, "log", "-1", "--format=%an %cn %G? %P %s", saved.code)).toBe(
      `Kapso Kapso N ${seed} Try a forest`,
    );
    expect(runRefs()).toEqual(["refs/kapso/runs/s0-1/1/code", "refs/kapso/runs/s0-1/1/transcript"]);
    expect(git(folder, "branch", "--format=%(refname:short)")).toBe("main");
    expect(existsSync(first.clone)).toBe(false);

    const second = await open({ commit: saved.code, transcript: saved.transcript });
    expect(await second.sh('git status -sb; ls; ./run.sh; cat link "$SESSION/turns"')).toBe(
      "## generic_exp_0\nlink\nmodel.py\nrun.sh\nran\nv2\nhello",
    );
    expect(everyObject(second.clone)).not.toContain("hello");
  },
);

test.for([
  { PATH: "$PATH:/opt/bin" },
  { GIT_OBJECT_DIRECTORY: "/nowhere", GIT_CONFIG_COUNT: "many" },
  { LD_DEBUG: "help" },
])("a save does not depend on an env file that sets %j", async (fileEnv) => {
  const { open, show } = await hub({ "model.py": "v1\n" }, { fileEnv });
  const run = await open();
  write(run.clone, { "model.py": "v2\n" });

  expect(show((await run.save()).code, "model.py")).toBe("v2");
});

test("with nothing changed, or for a session that only reads, the code is the base", async () => {
  const { open, seed, show } = await hub();
  const run = await open();
  expect(await run.save()).toMatchObject({ code: seed, leftOut: [], leaked: [] });

  await run.sh('echo v2 > model.py; echo idea > "$SESSION/turns"');
  const saved = await run.save({ code: false });
  expect(saved.code).toBe(seed);
  expect(show(saved.transcript, "turns")).toBe("idea");
});

test("the plan, the change log, datasets and what was added by force outlast ignore rules", async () => {
  const { open, paths } = await hub({ ".gitignore": "*.md\n*.csv\n*.bin\nkapso_datasets/\n" });
  const run = await open();
  await run.sh(`mkdir -p kapso_datasets/raw node_modules __pycache__; echo private.txt >> .git/info/exclude
    touch PLAN.md NOTES.md changes.log train.log kapso_datasets/raw/a.csv b.csv node_modules/x __pycache__/y private.txt
    touch forced.bin other.bin; git add -f forced.bin`);

  expect(paths((await run.save()).code)).toEqual([
    ".gitignore",
    "PLAN.md",
    "changes.log",
    "forced.bin",
    "kapso_datasets/raw/a.csv",
  ]);
});

test.for(["/*\n!/lib\n", "*\n!*/\n!*.js\n", "*.csv\n*.pyc\n"])(
  "a drafted evaluator is saved under the rules %j, less its caches and what it ignores itself",
  async (rules) => {
    const { open, paths } = await hub({ ".gitignore": `${rules}!/.gitignore`, "lib/a.js": "" });
    const run = await open();
    await run.sh(`mkdir kapso_evaluation; cd kapso_evaluation; mkdir cases __pycache__ node_modules out; git init -q nested
      echo /out > .gitignore; touch run.sh cases/1.csv nested/2.csv __pycache__/a node_modules/b c.pyc run.log out/d`);

    expect(paths((await run.save()).code).filter((path) => path.startsWith("kapso_evaluation/"))).toEqual(
      [".gitignore", "cases/1.csv", "nested/2.csv", "run.sh"].map((name) => `kapso_evaluation/${name}`),
    );
  },
);

test("an experiment's save holds all of the evaluator that was laid over it", async () => {
  const { open, seed } = await hub({ ".gitignore": "/*\n!/lib\n!/.gitignore", "lib/a.js": "" });
  const draft = await open();
  await draft.sh("mkdir kapso_evaluation; cd kapso_evaluation; touch run.sh input.log; git add -f input.log");
  const { code: evaluator } = await draft.save();

  const run = await open({ overlay: { commit: evaluator, paths: ["kapso_evaluation"] } });
  const { code } = await run.save();
  expect(code).not.toBe(seed);
  expect(await run.diff(evaluator, code, ["kapso_evaluation"])).toBe("");
});

test.for([
  ["*.pkl\n", ["kapso_evaluation/run.py"]],
  ["/*\n", ["kapso_evaluation/model.pkl", "kapso_evaluation/run.py"]],
] as const)(
  "rules hold in a repository's own evaluator only if they let some of it through: %j",
  async ([rules, kept]) => {
    const { open, paths } = await hub({ ".gitignore": `${rules}!.gitignore`, "kapso_evaluation/run.py": "" });
    const run = await open();
    await run.sh("touch kapso_evaluation/model.pkl");

    expect(paths((await run.save()).code)).toEqual([".gitignore", ...kept]);
  },
);

const virtualenv = (folder: string) =>
  `(mkdir -p ${folder}; cd ${folder}; mkdir -p bin lib/python3.12/site-packages; ln -s lib lib64
    touch pyvenv.cfg bin/activate lib/python3.12/site-packages/a.py lib/python3.12/site-packages/b.py)`;

test("environments are left out under any name, each with one notice, even if the agent committed them", async () => {
  const { open, paths } = await hub({ ".gitignore": "*.cfg\n", "tools/a.py": "" });
  const run = await open();
  await run.sh(`${virtualenv("venv")}; ${virtualenv("tools/py312")}; git add -A; git commit -qm mine
    git init -q venv/src/editable; touch venv/src/editable/setup.py tools/b.py venv.txt
    mkdir -p deps/conda-meta deps/share; touch deps/conda-meta/history deps/share/a`);
  const { code, leftOut } = await run.save();

  expect(paths(code)).toEqual([".gitignore", "tools/a.py", "tools/b.py", "venv.txt"]);
  expect(leftOut.map(({ path, reason }) => `${path}: ${reason}`).sort()).toEqual([
    "deps/: it is a conda environment",
    "tools/py312/: it is a Python virtual environment",
    "venv/: it is a Python virtual environment",
  ]);
});

test("an environment at the top takes none of the work with it, and a tracked one is the repository's own", async () => {
  const { open, paths, show } = await hub({ "bin/tool": "v1", "fixture/pyvenv.cfg": "" });
  const run = await open();
  await run.sh(`${virtualenv(".")}; echo v2 > bin/tool; touch lib/new.py fixture/new.py`);
  const { code, leftOut } = await run.save();

  expect(paths(code)).toEqual(["bin/tool", "fixture/new.py", "fixture/pyvenv.cfg", "lib/new.py"]);
  expect(show(code, "bin/tool")).toBe("v2");
  expect(leftOut.map(({ path }) => path).sort()).toEqual(["bin/", "lib/python3.12/", "lib64", "pyvenv.cfg"]);
});

test("huge files, env files and .kapso/ are left out with a notice, even if the agent committed them", async () => {
  const { open, paths, show } = await hub({ "grows.bin": "small" });
  const run = await open();
  await run.sh(`mkdir .kapso; touch .kapso/a .kapso/b .env .env.example; git add -A; git commit -qm mine
    truncate -s 2G checkpoint.pt; truncate -s 101M grows.bin`);
  const { code, leftOut } = await run.save();

  expect(paths(code)).toEqual([".env.example", "grows.bin"]);
  expect(show(code, "grows.bin")).toBe("small");
  expect(Object.fromEntries(leftOut.map(({ path, reason }) => [path, reason]))).toEqual({
    ".env": "env files are never committed",
    ".kapso/": "Kapso keeps its own record under that name",
    "checkpoint.pt": "over the limit of 100 MB a file",
    "grows.bin": "over the limit of 100 MB a file",
  });
});

test.for([
  ["switches branch", "git switch -qc other; echo v2 > model.py; git commit -qam x", "v2"],
  ["leaves a lock", "echo v2 > model.py; touch .git/index.lock", "v2"],
  ["hides a change from its index", "git update-index --assume-unchanged model.py; echo v2 > model.py", "v2"],
  ["deletes its repository", "echo v2 > model.py; rm -rf .git", "v2"],
  ["breaks its config", "echo v2 > model.py; echo '[' > .git/config", "v2"],
  [
    "leaves a merge half done",
    `git switch -qc other; echo a > model.py; git commit -qam a; git switch -q -
     echo b > model.py; git commit -qam b; ! git merge other`,
    "<<<<<<< HEAD\nb\n=======\na\n>>>>>>> other",
  ],
])("the files are saved when the agent %s", async ([, script = "", content]) => {
  const { open, show, folder, seed } = await hub();
  const run = await open();
  await run.sh(script);
  const { code } = await run.save();

  expect(show(code, "model.py")).toBe(content);
  expect(git(folder, "rev-parse", `${code}^@`)).toBe(seed);
});

test("git's warnings about a repository's attributes do not stop a save, and a sparse checkout deletes nothing", async () => {
  const { open, paths, show } = await hub({ ".gitattributes": "!*.png binary\n", "model.py": "v1\n", "lib/a.py": "" });
  const run = await open();
  await run.sh("git sparse-checkout set --no-cone /model.py /.gitattributes; test ! -e lib; echo v2 > model.py");
  const { code } = await run.save();

  expect([paths(code), show(code, "model.py")]).toEqual([[".gitattributes", "lib/a.py", "model.py"], "v2"]);
});

test("nested repositories are saved as files, under their own ignore rules", async () => {
  const { open, paths } = await hub({ vendor: "was a file" });
  const run = await open();
  await run.sh(`rm vendor; git init -q vendor; git init -q vendor/inner; git init -q empty; git init -q kapso_datasets/set
    echo built > vendor/.gitignore; touch vendor/a.py vendor/built vendor/inner/b.py kapso_datasets/set/rows.log
    git init -q lib; cd lib; touch c.py; git add .; git -c user.name=a -c user.email=a@localhost commit -qm x
    cd ..; git add lib`);

  expect(paths((await run.save()).code)).toEqual([
    "kapso_datasets/set/rows.log",
    "lib/c.py",
    "vendor/.gitignore",
    "vendor/a.py",
    "vendor/inner/b.py",
  ]);
});

test("odd names, line ends, and folders that became links or files come back as they were", async () => {
  const { open } = await hub({ ".gitattributes": "* text=auto\n", "a/x": "", "b/x": "", c: "" });
  const run = await open();
  await run.sh(`mv a moved; ln -s moved a; rm -r b c; touch b; mkdir c; printf 'one\\r\\n' > c/dos.txt
    touch ./-rf ':(top)*' 'two\nlines' 'naïve' "$(printf 'latin\\351')"; mkfifo pipe`);
  const { code } = await run.save();
  const listing = "find . -name .git -prune -o ! -name pipe -printf '%y %p\\n' | sort | od -c; od -c c/dos.txt";

  expect(await (await open({ commit: code })).sh(listing)).toBe(await run.sh(listing));
});

test("a file with a secret is reported and its change is not pushed; the rest is", async () => {
  const { open, folder, paths, show } = await hub();
  const run = await open();
  write(run.clone, {
    "model.py": `key = "${SECRET}"`,
    "encoded.txt": btoa(`user:${SECRET}`),
    "large.bin": Buffer.concat([Buffer.alloc(4 * 1024 * 1024 - 5), Buffer.from(SECRET)]),
    [`${SECRET}.txt`]: "",
    "fine.py": "",
  });
  await run.sh(`echo ${SECRET} > brief.txt; git add brief.txt; git commit -qm oops; git rm -q brief.txt`);
  const { code, leaked } = await run.save({ secrets: [SECRET], message: `Use ${SECRET}` });

  expect(leaked).toEqual(["[secret].txt", "encoded.txt", "large.bin", "model.py"]);
  expect(paths(code)).toEqual(["fine.py", "model.py"]);
  expect(show(code, "model.py")).toBe("v1");
  expect(everyObject(folder)).not.toContain(SECRET);
});

test("a secret that a file held from the start does not count against its editor", async () => {
  const { open } = await hub({ "compose.yaml": `password: ${SECRET}\n` });
  const run = await open();
  await run.sh("echo 'port: 1' >> compose.yaml; cp compose.yaml copy.yaml");

  expect((await run.save({ secrets: [SECRET] })).leaked).toEqual(["copy.yaml"]);
});

test("the transcript is masked, keeps binary files whole, and follows no link", async () => {
  const { open, folder } = await hub();
  const run = await open();
  const binary = (text: string) => Buffer.concat([Buffer.from([0xff, 0xfe, 0]), Buffer.from(text)]);
  write(run.sessionDir, { "a/turns.log": `é ${SECRET}`, state: binary(SECRET), ".gitignore": "*" });
  await run.sh(`ln -s "${folder}/model.py" "$SESSION/link"`);
  const { transcript, leftOut } = await run.save({ secrets: [SECRET] });

  const next = await open({ transcript });
  expect(read(next.sessionDir, "a/turns.log")).toBe("é [secret]");
  expect(await next.sh('base64 "$SESSION/state"')).toBe(binary("[secret]").toString("base64"));
  expect(await next.sh('ls "$SESSION"')).toBe("a\nstate");
  expect(leftOut.map(({ path }) => path)).toEqual(["$KAPSO_SESSION_DIR/link"]);
  expect(read(run.sessionDir, "a/turns.log")).toContain(SECRET);
});

test("a snapshot runs no hook, leaves the agent's repository alone, and has refs of its own", async () => {
  const { open, show, runRefs } = await hub();
  const run = await open();
  await run.sh(`echo v2 > model.py; git add model.py; echo v3 > model.py
    echo 'touch hook-ran' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`);
  const state = "find . -type f | sort | xargs cksum";
  const before = await run.sh(state);

  const { code } = await run.snapshot();
  expect(show(code, "model.py")).toBe("v3");
  expect(await run.sh(state)).toBe(before);

  await Promise.all([run.snapshot(), run.save()]);
  expect(runRefs().map((ref) => ref.split("s0-1/")[1])).toEqual(["1/code", "2/code", "3/code", "3/transcript"]);
});
