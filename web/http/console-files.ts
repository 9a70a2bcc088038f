import type { FastifyInstance } from "fastify";
import { packageFile } from "../../config/package-files.ts";
import { HttpError, noSuchRoute } from "./problems.ts";
import { checkHost, type Site } from "./site.ts";
import { namesFile, staticFile } from "./static-files.ts";

const neverAPage = /^(api|assets|\.well-known)(\/|$)/;

/** The console's build holds nothing private, so it needs no cookie. Any page's address gets its one document. */
export function consoleRoutes(server: FastifyInstance, site: Site): void {
  server.get<{ Params: { "*": string } }>("/*", { schema: { hide: true } }, async (request, reply) => {
    const path = request.params["*"];
    const isPage = !namesFile(path) && !neverAPage.test(path);
    const file = await staticFile(packageFile("dist", "console"), isPage ? "index.html" : path);
    if (!file && !isPage) throw noSuchRoute("GET", request.url);
    checkHost(request, site);
    if (!file) throw new HttpError(404, "not_found", "The console is not built. Run `npm run build`.");

    // An asset's name holds the hash of its content.
    if (path.startsWith("assets/")) reply.header("cache-control", "public, max-age=31536000, immutable");
    return reply.type(file.type).send(file.content);
  });
}
