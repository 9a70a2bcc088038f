import { parseCookie } from "cookie";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Caller } from "../../src/rules/policy/rights.ts";
import type { ApiContext, RequestContext } from "../../src/service/request-context.ts";
import { HttpError } from "./problems.ts";
import { checkHost, checkOrigin, type Site } from "./site.ts";

export interface Entrance extends Site {
  /** Throws while the hub cannot work. */
  api(): ApiContext;
  /** Counts a request that proved to be nobody's, and gives the error to answer it with. */
  turnAway(request: FastifyRequest, message: string): Promise<HttpError>;
  /** For the routes that are a person's. */
  admit(request: FastifyRequest): Promise<void>;
}

export const cookieName = "kapso_session";
const perMinute = { person: 1200, nobody: 120 };

const contexts = new WeakMap<FastifyRequest, RequestContext>();

export function openEntrance(server: FastifyInstance, site: Site, contextNow: () => ApiContext | null): Entrance {
  const limitPerson = limiter(server, perMinute.person, (request) => JSON.stringify(contextOf(request).caller));
  const limitNobody = limiter(server, perMinute.nobody, ({ ip }) => ip);

  function api(): ApiContext {
    const found = contextNow();
    if (found) return found;
    throw new HttpError(503, "not_ready", "The hub is starting, or has lost Redis. Try again.", { "retry-after": "1" });
  }

  async function turnAway(request: FastifyRequest, message: string): Promise<HttpError> {
    await limitNobody(request);
    return new HttpError(401, "unauthorized", message, { "www-authenticate": "Bearer" });
  }

  async function admit(request: FastifyRequest): Promise<void> {
    const byCookie = request.headers.authorization === undefined && cookieOf(request) !== null;
    if (byCookie) checkHost(request, site);
    checkOrigin(request, site, byCookie);
    const caller = await callerOf(request, api());
    if (!caller) {
      const fix =
        "Send `Authorization: Bearer` with a token from `kapso token create`, or sign in by `/kapso console`.";
      throw await turnAway(request, `The token is missing, unknown or revoked. ${fix}`);
    }
    contexts.set(request, { ...api(), caller });
    await limitPerson(request);
  }

  return { ...site, api, turnAway, admit };
}

export function contextOf(request: FastifyRequest): RequestContext {
  const context = contexts.get(request);
  if (!context) throw new Error(`${request.routeOptions.url} admitted nobody.`);
  return context;
}

/** Whose token or cookie a request carries, as things stand now. */
export async function callerOf(request: FastifyRequest, { tokens }: ApiContext): Promise<Caller | null> {
  const { authorization } = request.headers;
  const isMcp = request.routeOptions.url === "/mcp";
  if (authorization !== undefined) return tokens.holder(authorization.replace(/^Bearer +/i, ""), isMcp ? "mcp" : "api");
  const cookie = cookieOf(request);
  return cookie && !isMcp ? tokens.holder(cookie, "console") : null;
}

export function cookieOf({ headers }: FastifyRequest): string | null {
  return parseCookie(headers.cookie ?? "")[cookieName] || null;
}

function limiter(
  server: FastifyInstance,
  max: number,
  keyGenerator: (request: FastifyRequest) => string,
): (request: FastifyRequest) => Promise<void> {
  const count = server.createRateLimit({ max, timeWindow: 60_000, keyGenerator });
  return async (request) => {
    const standing = await count(request);
    if (standing.isAllowed || !standing.isExceeded) return;
    const wait = String(standing.ttlInSeconds);
    const message = `That is over the limit of ${max} requests a minute. Try again in ${wait} seconds.`;
    throw new HttpError(429, "too_many", message, { "retry-after": wait });
  };
}
