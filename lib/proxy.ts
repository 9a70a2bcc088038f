// Reads the proxy variables. Every command loads this file, so the heavier connection code is in network.ts.
import { BlockList, isIP } from "node:net";

export interface Destination {
  host: string;
  port: number;
  /** Chooses HTTPS_PROXY over HTTP_PROXY. */
  secure: boolean;
}

const alwaysDirect = ["localhost", "127.0.0.1", "::1"];

export function hasProxy(env: NodeJS.ProcessEnv): boolean {
  return Boolean(read(env, "HTTPS_PROXY") || read(env, "HTTP_PROXY"));
}

/** The proxy's address as it was written, and the variable that holds it. Null for a direct connection. */
export function proxyFor(
  { host, port, secure }: Destination,
  env: NodeJS.ProcessEnv,
): { variable: string; address: string } | null {
  const variable = secure ? "HTTPS_PROXY" : "HTTP_PROXY";
  const address = read(env, variable);
  return address && !isDirect(withoutBrackets(host), port, read(env, "NO_PROXY")) ? { variable, address } : null;
}

/**
 * An entry of NO_PROXY is `*`, an address, a range, or a domain with its subdomains, and may name a port.
 * undici's EnvHttpProxyAgent knows no ranges.
 */
export function isDirect(host: string, port: number, noProxy: string): boolean {
  const name = host.toLowerCase();
  return [...alwaysDirect, ...noProxy.toLowerCase().split(/[\s,]+/)].some((entry) => {
    const [, network = "", bits] = /^(.+)\/(\d{1,3})$/.exec(entry) ?? [];
    if (bits) return isInRange(name, network, Number(bits));
    const anyPort = isIP(entry) ? entry : entry.replace(new RegExp(`:${port}$`), "");
    const domain = withoutBrackets(anyPort).replace(/^\*?\./, "");
    return domain === "*" || name === domain || (domain !== "" && !isIP(name) && name.endsWith(`.${domain}`));
  });
}

function isInRange(address: string, network: string, bits: number): boolean {
  const version = isIP(address);
  if (!version || isIP(network) !== version || bits > (version === 6 ? 128 : 32)) return false;
  const family = version === 6 ? "ipv6" : "ipv4";
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(address, family);
}

/** Lower case wins, as in curl. */
const read = (env: NodeJS.ProcessEnv, name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
export const withoutBrackets = (host: string): string => host.replace(/^\[|]$/g, "");
