import { isIP } from "node:net";
import type { FastifyRequest } from "fastify";
import { quote } from "../../lib/errors/input-error.ts";
import { HttpError } from "./problems.ts";

export interface HubAddress {
  host: string;
  publicUrl: string | null;
}

const policy = {
  "default-src": "'none'",
  "script-src": "'self'",
  "style-src": "'self'",
  "font-src": "'self'",
  "connect-src": "'self'",
  "manifest-src": "'self'",
  "img-src": "'self' data:",
  "base-uri": "'none'",
  "form-action": "'none'",
  "frame-ancestors": "'none'",
};

export const safeHeaders = headersAllowing({});

export function headersAllowing(exceptions: Partial<typeof policy>): Record<string, string> {
  const directives = Object.entries({ ...policy, ...exceptions }).map(([name, sources]) => `${name} ${sources}`);
  return {
    "content-security-policy": directives.join("; "),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
  };
}

/**
 * Prevents DNS rebinding: another site can point its own name at this address, but not an IP address or `localhost`.
 */
export function checkHost({ hostname }: FastifyRequest, { host, publicUrl }: HubAddress): void {
  const name = hostname.toLowerCase();
  const known = ["localhost", host.toLowerCase(), publicUrl && new URL(publicUrl).hostname];
  if (known.includes(name) || isIP(name.replace(/^\[|]$/g, ""))) return;
  const fix = "To use that name, set KAPSO_PUBLIC_URL on the hub.";
  throw new HttpError(403, "wrong_host", `Kapso does not answer to ${quote(hostname)}. ${fix}`);
}

/** Prevents cross-site request forgery: a change that is authorised by a cookie must come from Kapso's own origin. */
export function checkOrigin(
  { headers: { origin, host }, method }: FastifyRequest,
  address: HubAddress,
  byCookie: boolean,
): void {
  const own = [`http://${host}`, `https://${host}`, address.publicUrl && new URL(address.publicUrl).origin];
  const needsOrigin = byCookie && method !== "GET" && method !== "HEAD";
  if (origin === undefined ? !needsOrigin : own.includes(origin)) return;
  const fix = "Use the console itself, or from a script send a token and no Origin.";
  throw new HttpError(403, "wrong_origin", `This request did not come from Kapso's own pages. ${fix}`);
}
