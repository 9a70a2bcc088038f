import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { git, scratch } from "../../support/repos.ts";

const token = "stand-in-github-token";
const webhookSecret = "stand-in-webhook-secret";
const repository = "acme/churn";

/** GitHub with one private repository: git over HTTP, pull requests, and signed deliveries. */
export async function startGitHub() {
  const root = scratch();
  const bare = join(root, `${repository}.git`);
  const pulls = [];
  /** What becomes of the next pull requests that are posted. */
  const mishaps: ("forbidden" | "answer lost")[] = [];
  git(root, "init", "--bare", "--initial-branch=main", bare);

  async function serveGit(request: IncomingMessage, response: ServerResponse, { pathname, search }: URL) {
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${token}`)}`) {
      return response.writeHead(401, { "www-authenticate": 'Basic realm="GitHub"' }).end();
    }
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "kapso",
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    };
    const input = await buffer(request);
    const { stdout } = await execa("git", ["http-backend"], {
      env,
      extendEnv: false,
      input,
      encoding: "buffer",
      stripFinalNewline: false,
    });
    const output = Buffer.from(stdout);
    const blank = output.indexOf("\r\n\r\n");
    const headers = output
      .subarray(0, blank)
      .toString()
      .split("\r\n")
      .map((line) => line.split(": "));
    response.writeHead(200, Object.fromEntries(headers)).end(output.subarray(blank + 4));
  }

  async function serveApi(request: IncomingMessage, response: ServerResponse, { pathname, searchParams }: URL) {
    const answer = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (!request.headers["user-agent"]) return answer(403, { message: "Request forbidden by administrative rules" });
    if (request.headers.authorization?.split(" ")[1] !== token) return answer(401, { message: "Bad credentials" });
    if (pathname !== `/api/v3/repos/${repository}/pulls`) return answer(404, { message: "Not Found" });
    if (request.method === "GET") {
      const { head, state = "open", per_page: size = 30, page = 1 } = Object.fromEntries(searchParams);
      const found = pulls.filter(
        (pull) => [pull.state, "all"].includes(state) && (!head || head === `acme:${pull.head}`),
      );
      return answer(200, found.slice((Number(page) - 1) * Number(size), Number(page) * Number(size)));
    }

    const pull = JSON.parse((await buffer(request)).toString());
    const mishap = mishaps.shift();
    if (mishap === "forbidden") return answer(403, { message: "Resource not accessible by personal access token" });
    const branches = git(bare, "branch", "--format=%(refname:short)").split("\n");
    const isValid = [pull.head, pull.base].every((name) => branches.includes(name)) && pull.title?.length <= 256;
    const isNew = !pulls.some(({ head, state }) => head === pull.head && state === "open");
    if (!isValid || !isNew || pull.body.length > 65_536) return answer(422, { message: "Validation Failed" });
    const number = pulls.length + 1;
    const created_at = new Date().toISOString();
    pulls.push({ ...pull, number, created_at, state: "open", html_url: `${url}/${repository}/pull/${number}` });
    return mishap === "answer lost" ? response.destroy() : answer(201, pulls.at(-1));
  }

  const server = createServer((request, response) => {
    const asked = new URL(request.url, url);
    return (asked.pathname.startsWith("/api/") ? serveApi : serveGit)(request, response, asked);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    token,
    bare,
    pulls,
    mishaps,
    env: { GITHUB_TOKEN: token, GITHUB_API_URL: `${url}/api/v3`, GITHUB_WEBHOOK_SECRET: webhookSecret },

    /** Pushes a local repository here, and makes this its origin. */
    adopt(dir: string) {
      git(dir, "push", bare, "main");
      git(dir, "remote", "add", "origin", `${url}/${repository}.git`);
    },

    /** Tells a hub that an issue was labelled. */
    async label(
      hub: string,
      { name = "kapso", from = repository, secret = webhookSecret, asForm = false, ...issue } = {},
    ) {
      const payload = JSON.stringify({
        action: "labeled",
        label: { name },
        repository: { full_name: from },
        issue: {
          number: 12,
          state: "open",
          title: "Raise it",
          body: null,
          updated_at: "2030-01-01T00:00:00Z",
          user: { login: "guest" },
          ...issue,
        },
      });
      const body = asForm ? new URLSearchParams({ payload }).toString() : payload;
      const headers = {
        "content-type": asForm ? "application/x-www-form-urlencoded" : "application/json",
        "x-github-event": "issues",
        "x-github-delivery": randomUUID(),
        "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
      };
      const response = await fetch(`${hub}/github/webhook`, { method: "POST", headers, body });
      return { status: response.status, ...(await response.json()) };
    },
  };
}
