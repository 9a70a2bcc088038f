import { once } from "node:events";
import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { InputError } from "../../../lib/errors/input-error.ts";
import { listSourceFiles, readSourceFile } from "../../../storage/git/source.ts";
import { commit, git, read, repository, scratch, seeded, write } from "../../support/repos.ts";

afterEach(() => void vi.unstubAllEnvs());

/** Serves a repository over git's plain HTTP protocol, to one user. */
async function privateUrl(source: string) {
  git(source, "update-server-info");
  const server = createServer(async ({ headers, url = "" }, response) => {
    if (headers.authorization !== `Basic ${btoa("hub:right-password")}`) {
      return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
    }
    const body = await readFile(join(source, ".git", url.replace(/\?.*/, ""))).catch(() => null);
    response.writeHead(body ? 200 : 404).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

/** Gives the hub's user a home, with a program that would prompt and one that stands in for ssh. */
function operator(gitconfig = "") {
  const home = write(scratch(), {
    ".gitconfig": gitconfig,
    ask: '#!/bin/sh\ntouch "$HOME/prompted"',
    ssh: '#!/bin/sh\necho "$@" > "$HOME/ssh-arguments"; echo "Permission denied (publickey)." >&2; exit 255',
  });
  for (const name of ["ask", "ssh"]) chmodSync(join(home, name), 0o755);
  const env = { HOME: home, XDG_CONFIG_HOME: home, GIT_CONFIG_NOSYSTEM: "1", no_proxy: "127.0.0.1" };
  const programs = { GIT_ASKPASS: `${home}/ask`, SSH_ASKPASS: `${home}/ask`, GIT_SSH_COMMAND: `${home}/ssh` };
  for (const [name, value] of Object.entries({ ...env, ...programs })) vi.stubEnv(name, value);
  return home;
}

test("a private URL is cloned with the hub's own credentials", async () => {
  operator('[credential]\nhelper = "!f() { echo username=hub; echo password=right-password; }; f"');
  const { folder } = await seeded(await privateUrl(repository({ "a.py": "1" })));

  expect(read(folder, "a.py")).toBe("1");
});

test("with no credentials, or wrong ones, it is refused with no prompt and no password in the message", async () => {
  const home = operator();
  const url = await privateUrl(repository({ "a.py": "1" }));

  for (const repo of [url, url.replace("//", "//hub:wrong-password@")]) {
    const error = await seeded(repo).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain("credential helper");
    expect(error.message).not.toContain("wrong-password");
  }
  expect(existsSync(join(home, "prompted"))).toBe(false);
});

test("ssh is told never to prompt, and its refusal is passed on", async () => {
  const home = operator();

  await expect(seeded("git@127.0.0.1:team/churn.git")).rejects.toThrow("Permission denied (publickey)");
  expect(read(home, "ssh-arguments")).toContain("BatchMode=yes");
});

test("a URL is read at its newest commit, or at a branch, a short id or an ancestor", async () => {
  const source = repository({ "kapso.yaml": "first" });
  const first = git(source, "rev-parse", "--short", "HEAD");
  git(source, "branch", "old");
  const cache = scratch();
  const at = async (base: string | null) =>
    String(await readSourceFile({ repo: `file://${source}`, base }, "kapso.yaml", cache));

  expect(await at(null)).toBe("first");
  commit(source, { "kapso.yaml": "second" });
  expect(await Promise.all([null, "old", first, "main~1"].map(at))).toEqual(["second", "first", "first", "first"]);
  await expect(at("nope")).rejects.toThrow('no branch, tag or commit "nope"');
});

test.for([null, "main"])("a source's files are listed and read, within it and a limit (base %s)", async (base) => {
  const repo = repository({ ".gitignore": "*.tmp", "big.yaml": "x".repeat(3_000_000) });
  symlinkSync(join(write(scratch(), { other: "" }), "other"), join(repo, "out.yaml"));
  commit(repo);
  write(repo, { "a.tmp": "" });
  const [source, cache] = [{ repo, base }, scratch()];

  expect(await listSourceFiles(source, cache)).toEqual([".gitignore", "big.yaml", "out.yaml"]);
  expect((await readSourceFile(source, "big.yaml", cache))?.length).toBe(1024 * 1024 + 1);
  expect(await readSourceFile(source, "kapso.yaml", cache)).toBeNull();
  await expect(readSourceFile(source, "out.yaml", cache)).rejects.toThrow("leads outside the repository");
});

test("what is no repository or no ref is refused before git sees it", async () => {
  const list = (repo: string, base: string | null = null) => listSourceFiles({ repo, base }, scratch());

  await expect(list("--version")).rejects.toThrow("is not a repository");
  await expect(list("ext::true")).rejects.toThrow("is not a repository");
  await expect(list(join(scratch(), "missing"))).rejects.toThrow("There is no folder");
  await expect(list(scratch(), "--all")).rejects.toThrow("is not a git ref");
  await expect(list(scratch(), "main")).rejects.toThrow("Leave out --base");
});
