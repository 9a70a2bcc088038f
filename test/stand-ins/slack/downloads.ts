import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Reply } from "./server.ts";
import { secrets, type Workspace } from "./workspace.ts";

const signInPage = { headers: { "content-type": "text/html" }, body: "<!DOCTYPE html><title>Sign in to Slack</title>" };

/** Slack's file host, and a second server that is not Slack's, for a download to be redirected to. */
export async function startDownloads(workspace: Workspace) {
  let spoiled: "sign-in-page" | "redirect" | null = null;
  const redirected: (string | null)[] = [];
  const elsewhere = createServer(({ headers }, response) => {
    redirected.push(headers.authorization ?? null);
    response.end("from elsewhere");
  });
  await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  const location = `http://127.0.0.1:${(elsewhere.address() as AddressInfo).port}/file`;

  return {
    /** Without the right token and scope, Slack gives its sign-in page and status 200. */
    serve(id: string, request: IncomingMessage): Reply {
      const hasToken = request.headers.authorization === `Bearer ${secrets.botToken}` && !workspace.revoked;
      if (!hasToken || !workspace.scopes.includes("files:read") || spoiled === "sign-in-page") return signInPage;
      if (spoiled === "redirect") return { status: 302, headers: { location }, body: "" };
      const file = workspace.files.get(id);
      if (!file?.content) return { status: 404, body: "" };
      const type = file.name.endsWith(".html") ? "text/html" : "application/octet-stream";
      return { headers: { "content-type": type, "content-disposition": "attachment" }, body: file.content };
    },
    spoil(how: typeof spoiled) {
      spoiled = how;
    },
    redirected: () => [...redirected],
    close: () => elsewhere.close().closeAllConnections(),
  };
}
