import { stringifySetCookie } from "cookie";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { meOf } from "../../src/operations/results/me.ts";
import { lifeMs } from "../../src/service/tokens.ts";
import { type Auth, cookieName, cookieOf } from "./auth.ts";
import { checkHost, checkOrigin } from "./security.ts";

const Code = z.strictObject({ code: z.string().max(200) });

/** Signs in to the console by exchanging a link's one-time code for a cookie. */
export function signInRoutes(server: FastifyInstance, auth: Auth): void {
  server.addHook("onRequest", async (request) => {
    checkHost(request, auth);
    checkOrigin(request, auth, true);
  });

  server.post<{ Body: z.infer<typeof Code> }>(
    "/api/session",
    { schema: { hide: true, body: Code } },
    async (request, reply) => {
      const api = auth.api();
      const secret = await api.tokens.signIn(request.body.code);
      const caller = secret && (await api.tokens.holder(secret, "console"));
      if (!caller) {
        throw await auth.unauthorized(
          request,
          "This link was used, or has expired. Get another with `/kapso console`.",
        );
      }
      reply.header("set-cookie", cookie(secret, lifeMs.cookie, request.headers.origin));
      return meOf({ ...api, caller });
    },
  );

  server.delete("/api/session", { schema: { hide: true } }, async (request, reply) => {
    await auth.api().tokens.signOut(cookieOf(request) ?? "");
    reply.header("set-cookie", cookie("", 0, request.headers.origin));
    return {};
  });
}

function cookie(value: string, forMs: number, origin: string | undefined): string {
  return stringifySetCookie(cookieName, value, {
    path: "/api",
    maxAge: forMs / 1000,
    httpOnly: true,
    sameSite: "strict",
    secure: origin?.startsWith("https:"),
  });
}
