import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { BlockList, connect, isIP, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";

export interface Place {
  host: string;
  port: number;
  /** Chooses HTTPS_PROXY over HTTP_PROXY. */
  secure: boolean;
}

const CONNECT_MS = 15_000;
const ALWAYS_DIRECT = ["localhost", "127.0.0.1", "::1"];

export function hasProxy(env: NodeJS.ProcessEnv): boolean {
  return Boolean(read(env, "HTTPS_PROXY") || read(env, "HTTP_PROXY"));
}

/** A bare connection to a place: through the proxy's tunnel, or direct where the variables say so. */
export async function dial(place: Place, env: NodeJS.ProcessEnv): Promise<Socket> {
  const host = withoutBrackets(place.host);
  const { port } = place;
  const name = place.secure ? "HTTPS_PROXY" : "HTTP_PROXY";
  const proxy = read(env, name);
  const signal = AbortSignal.timeout(CONNECT_MS);
  if (proxy && !isDirect(host, port, read(env, "NO_PROXY"))) {
    return tunnel(proxy, isIP(host) === 6 ? `[${host}]:${port}` : `${host}:${port}`, signal).catch((error: Error) => {
      throw new Error(`${name}: ${signal.aborted ? "the proxy did not answer in time" : error.message}`);
    });
  }
  const socket = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 });
  await once(socket, "connect", { signal }).catch((error: Error) => {
    socket.destroy();
    throw error;
  });
  return socket;
}

/** An entry of NO_PROXY is `*`, an address, a range, or a domain with its subdomains, and may name a port. */
export function isDirect(host: string, port: number, noProxy: string): boolean {
  const name = host.toLowerCase();
  return [...ALWAYS_DIRECT, ...noProxy.toLowerCase().split(/[\s,]+/)].some((entry) => {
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

/** No message repeats the proxy's URL, which may hold a password. */
async function tunnel(written: string, path: string, signal: AbortSignal): Promise<Socket> {
  const address = written.includes("://") ? written : `http://${written}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) {
    throw new Error("this is not an HTTP proxy's URL. Write one like http://proxy.example.com:3128");
  }
  const { protocol, hostname, port, username, password } = new URL(address);
  const host = withoutBrackets(hostname);
  const login = Buffer.from(percentDecode(`${username}:${password}`)).toString("base64");
  const headers = { host: path, ...(username && { "proxy-authorization": `Basic ${login}` }) };
  // Left alone, Node would check the proxy's certificate against the name in the Host header.
  const options = { method: "CONNECT", host, servername: isIP(host) ? "" : host, port, path, headers, agent: false };
  const request = (protocol === "https:" ? https : http).request(options).end();
  const answer = await once(request, "connect", { signal }).catch((error: Error) => {
    request.on("error", () => {}).destroy();
    throw error;
  });
  const [{ statusCode }, socket, head] = answer as [IncomingMessage, Socket, Buffer];
  if (statusCode === 200) {
    if (head.length > 0) socket.unshift(head);
    return socket;
  }
  socket.destroy();
  const fix = statusCode === 407 ? "Put a working user:password@ in its URL" : "Have it allowed, or add it to NO_PROXY";
  throw new Error(`the proxy answered ${statusCode} for ${path}. ${fix}`);
}

/** Lower case wins, as in curl. */
const read = (env: NodeJS.ProcessEnv, name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
export const withoutBrackets = (host: string): string => host.replace(/^\[|]$/g, "");
