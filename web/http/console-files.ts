import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import type { FastifyInstance } from "fastify";
import { packageFile } from "../../config/package-files.ts";
import { HttpError, noSuchRoute } from "./problems.ts";
import { checkHost, type Site } from "./site.ts";

const types: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".ico": "image/x-icon",
  ".woff2": "font/woff2",
  ".woff": "font/woff",
};

const builtFile = /^(assets\/)?\w[\w.-]*$/;

/** The console's build holds nothing private, so it needs no cookie. Any page's address gets its one document. */
export function consoleRoutes(server: FastifyInstance, site: Site): void {
  server.get<{ Params: { "*": string } }>("/*", { schema: { hide: true } }, async (request, reply) => {
    const path = request.params["*"];
    const isFile = extname(path) in types;
    if (isFile ? !builtFile.test(path) : /^(api|assets|\.well-known)(\/|$)/.test(path))
      throw noSuchRoute("GET", request.url);
    checkHost(request, site);

    const name = isFile ? path : "index.html";
    const content = await readFile(packageFile("dist", "console", name)).catch(() => {
      throw isFile
        ? noSuchRoute("GET", request.url)
        : new HttpError(404, "not_found", "The console is not built. Run `npm run build`.");
    });
    // An asset's name holds the hash of its content.
    if (name.startsWith("assets/")) reply.header("cache-control", "public, max-age=31536000, immutable");
    return reply.header("content-type", types[extname(name)]).send(content);
  });
}
