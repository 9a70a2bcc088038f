import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import tls from "node:tls";
import { onTestFinished } from "vitest";

/** Loopback on Linux, yet not one of the names that always go direct. */
const OUTSIDE = "127.0.0.2";

/** A private CA, servers with its certificates, and a proxy that wants a password and lets only those be reached. */
export async function companyNetwork({ proxyScheme = "http" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "kapso-network-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const issue = (name: string, more = "") => {
    const line = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -days 2 ${more}`;
    const args = `${line} -keyout ${name}.key -out ${name}.pem`.split(/ +/);
    execFileSync("openssl", args, { cwd: folder, stdio: "ignore" });
    return { key: join(folder, `${name}.key`), cert: join(folder, `${name}.pem`) };
  };
  const ca = issue("ca", "-addext keyUsage=keyCertSign").cert;
  const names = `subjectAltName=IP:${OUTSIDE},IP:127.0.0.1,DNS:localhost`;
  const files = issue("server", `-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext ${names}`);
  const keys = { key: readFileSync(files.key), cert: readFileSync(files.cert) };

  const allowed = new Set<string>();
  const tunnels: string[] = [];
  let arrivals = 0;
  const proxy = proxyScheme === "https" ? https.createServer(keys) : http.createServer();
  proxy.on("connect", ({ url = "", headers }, caller) => {
    const known = headers["proxy-authorization"] === `Basic ${btoa("kapso:p@ss")}`;
    caller.on("error", () => {});
    if (!known) return void caller.end("HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic\r\nConnection: close\r\n\r\n");
    if (!allowed.has(url)) return void caller.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    tunnels.push(url);
    caller.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(caller, net.connect(Number(url.split(":")[1]), OUTSIDE), caller, () => {});
  });
  const proxyUrl = `${proxyScheme}://kapso:p%40ss@${await listen(proxy, "127.0.0.1")}`;

  /** Puts a server outside, and gives its host and port. */
  async function outside(server: net.Server) {
    const address = await listen(
      server.on("connection", () => arrivals++),
      OUTSIDE,
    );
    allowed.add(address);
    return address;
  }

  return {
    ca,
    files,
    keys,
    /** The host and port of each tunnel that the proxy opened. */
    tunnels,
    /** How many connections reached the outside, by any way. */
    arrivals: () => arrivals,
    env: { HTTPS_PROXY: proxyUrl, NODE_EXTRA_CA_CERTS: ca },
    outside,
    /** The host and port of a TLS front for a plain server on loopback. */
    inFrontOf: (url: string) =>
      outside(
        tls.createServer(keys, (caller) =>
          pipeline(caller, net.connect(Number(new URL(url).port), "127.0.0.1"), caller, () => {}),
        ),
      ),
  };
}

async function listen(server: net.Server, host: string) {
  const sockets: net.Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, host), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `${host}:${(server.address() as net.AddressInfo).port}`;
}
