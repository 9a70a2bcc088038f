import { parseCookie } from "cookie";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Caller } from "../../src/rules/policy/rights.ts";
import type { ApiContext, RequestContext } from "../../src/service/request-context.ts";
import { HttpError } from "./problems.ts";
import { checkHost, checkOrigin, type HubAddress } from "./security.ts";

export interface Auth extends HubAddress {
  /** Throws a 503 while the hub is not ready. */
  api(): ApiContext;
  /** Counts an unauthenticated request against its rate limit, and returns the 401 to throw. */
  unauthorized(request: FastifyRequest, message: string): Promise<HttpError>;
  /** The hook for routes that need a person's token or cookie. */
  authenticate(request: FastifyRequest): Promise<void>;
}

export const cookieName = "kapso_session";
const perMinute = { person: 1200, anonymous: 120 };

const contexts = new WeakMap<FastifyRequest, RequestContext>();

export function openAuth(server: FastifyInstance, address: HubAddress, contextNow: () => ApiContext | null): Auth {
  const limitPerson = limiter(server, perMinute.person, (request) => JSON.stringify(contextOf(request).caller));
  const limitAnonymous = limiter(server, perMinute.anonymous, ({ ip }) => ip);

  function api(): ApiContext {
    const found = contextNow();
    if (found) return found;
    throw new HttpError(503, "not_ready", "The hub is starting, or has lost Redis. Try again.", { "retry-after": "1" });
  }

  async function unauthorized(request: FastifyRequest, message: string): Promise<HttpError> {
    await limitAnonymous(request);
    return new HttpError(401, "unauthorized", message, { "www-authenticate": "Bearer" });
  }

  async function authenticate(request: FastifyRequest): Promise<void> {
    const byCookie = request.headers.authorization === undefined && cookieOf(request) !== null;
    if (byCookie) checkHost(request, address);
    checkOrigin(request, address, byCookie);
    const caller = await callerOf(request, api());
    if (!caller) {
      const fix =
        "Send `Authorization: Bearer` with a token from `kapso token create`, or sign in by `/kapso console`.";
      throw await unauthorized(request, `The token is missing, unknown or revoked. ${fix}`);
    }
    contexts.set(request, { ...api(), caller });
    await limitPerson(request);
  }

  return { ...address, api, unauthorized, authenticate };
}

export function contextOf(request: FastifyRequest): RequestContext {
  const context = contexts.get(request);
  if (!context) throw new Error(`${request.routeOptions.url} was not authenticated.`);
  return context;
}

/** The current holder of the request's token or cookie. */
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
    const usage = await count(request);
    if (usage.isAllowed || !usage.isExceeded) return;
    const wait = String(usage.ttlInSeconds);
    const message = `That is over the limit of ${max} requests a minute. Try again in ${wait} seconds.`;
    throw new HttpError(429, "too_many", message, { "retry-after": wait });
  };
}
