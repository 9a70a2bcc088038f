import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { openDeployments } from "../../../workers/deploy/deployments.ts";

/** Listens on every address, as careless services do. `routes` is the body of its handler. */
export const server = (routes = 'response.end("one")') => `
  import fs from "node:fs";
  import http from "node:http";
  http.createServer(async (request, response) => {
    let body = "";
    for await (const chunk of request) body += chunk;
    ${routes}
  }).listen(process.env.PORT, "0.0.0.0");
`;

export const get = async (url) => (await fetch(url)).text();

/** A campaign's repository, and a folder for deployments that is too deep for a socket's path. */
export function site(overrides = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "kapso-deploy-")));
  const folder = join(base, "campaign");
  const root = join(base, "deployments".repeat(8));
  const hostEnv = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: join(base, "home") };
  const options = { root, sandboxMode: "bubblewrap", hostEnv, hidden: [folder], ...overrides };
  const git = (...args) =>
    execFileSync("git", ["-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      env: hostEnv,
      encoding: "utf8",
    }).trim();
  mkdirSync(folder);
  git("init", "--quiet", "--initial-branch=main");
  const open = () => openDeployments(options);
  onTestFinished(async () => {
    await open().stop("churn-7");
    rmSync(base, { recursive: true, force: true });
  });

  const order = (source = server(), changes = {}) => {
    writeFileSync(join(folder, "server.mjs"), source);
    git("add", ".");
    git("commit", "--quiet", "--allow-empty", "--message", "Serve");
    const plain = { target: "local", start: "node server.mjs", setup: null, env: {}, mounts: [], call: null };
    return { campaign: "churn-7", folder, commit: git("rev-parse", "HEAD"), ...plain, ...changes };
  };
  const deploy = (source?, changes?) => open().deploy(order(source, changes));
  return { base, folder, home: join(root, "churn-7"), options, git, open, order, deploy };
}
