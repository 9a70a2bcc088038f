import { once } from "node:events";
import { createServer } from "node:https";
import { type AddressInfo, createServer as createTcpServer } from "node:net";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { dial } from "../../lib/network.ts";
import { packageFile } from "../../lib/package-files.ts";
import { isDirect } from "../../lib/proxy.ts";
import { companyNetwork } from "../stand-ins/company-network.ts";

/** In a process of its own, since Node reads the CA only as it starts. */
const script = `
  import { once } from "node:events";
  import WebSocket from "ws";
  import { useProxy } from "./dist/lib/network.js";
  useProxy(process.env);
  const said = await Promise.allSettled([
    fetch("https://" + process.argv[1]).then((response) => response.text()),
    once(new WebSocket("wss://" + process.argv[1]), "message").then(([data]) => data),
  ]);
  console.log(said.map(({ value, reason }) => value ?? (reason.cause ?? reason).message).join("\\n"));
  process.exit();
`;

async function company(options?) {
  const network = await companyNetwork(options);
  const server = createServer(network.keys, (_, response) => response.end("page"));
  new WebSocketServer({ server }).on("connection", (socket) => socket.send("greeting"));
  const address = await network.outside(server);
  const call = async (changes = {}, to = address) => {
    const options = { cwd: packageFile(), env: { ...network.env, ...changes }, extendEnv: false, lines: true };
    return (await execa(process.execPath, ["--input-type=module", "-e", script, to], options)).stdout;
  };
  return { ...network, address, call };
}

test.each(["http", "https"])("calls and sockets go through an %s proxy, and trust the CA", async (proxyScheme) => {
  const { call, tunnels, address } = await company({ proxyScheme });
  expect(await call()).toEqual(["page", "greeting"]);
  expect(tunnels).toEqual([address, address]);
});

test("an https proxy's certificate is checked against its own name, and its refusal names the host", async () => {
  const { call } = await company({ proxyScheme: "https" });
  const refusal = "HTTPS_PROXY: the proxy answered 403 for chat.invalid:443. Have it allowed, or add it to NO_PROXY";
  expect(await call({}, "chat.invalid")).toEqual([refusal, refusal]);
});

test("a server that speaks first is heard, though its words come with the proxy's answer", async () => {
  const proxy = createTcpServer((caller) => caller.once("data", () => caller.end("HTTP/1.1 200 OK\r\n\r\nSSH-2.0")));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const env = { HTTPS_PROXY: `127.0.0.1:${(proxy.address() as AddressInfo).port}` };
  expect(await text(await dial({ host: "git.invalid", port: 22, secure: true }, env))).toBe("SSH-2.0");
});

test("NO_PROXY goes round the proxy", async () => {
  const { call, tunnels } = await company();
  expect(await call({ NO_PROXY: "127.0.0.2" })).toEqual(["page", "greeting"]);
  expect(tunnels).toEqual([]);
});

test("an unknown CA, a wrong password and a bad URL each say so, and none shows the password", async () => {
  const { call, env } = await company();
  const twice = (words) => [expect.stringMatching(words), expect.stringMatching(words)];
  expect(await call({ NODE_EXTRA_CA_CERTS: undefined })).toEqual(twice(/unable to verify/));
  expect(await call({ HTTPS_PROXY: env.HTTPS_PROXY.replace("p%40ss", "wrong") })).toEqual(
    twice(/^HTTPS_PROXY: the proxy answered 407 for [\d.:]+ Put a working user:password@ in its URL$/),
  );
  expect(await call({ HTTPS_PROXY: env.HTTPS_PROXY.replace("http", "socks5") })).toEqual(
    twice(/^HTTPS_PROXY: this is not an HTTP proxy's URL[^@]*$/),
  );
});

test.each([
  ["slack.com", "", false],
  ["localhost", "", true],
  ["slack.com", "*", true],
  ["git.corp.example", "a.example, CORP.example", true],
  ["corp.example", ".corp.example", true],
  ["git.corp.example", "*.corp.example", true],
  ["notcorp.example", "corp.example", false],
  ["hub", "hub:443", true],
  ["hub", "hub:7878", false],
  ["10.1.2.3", "10.0.0.0/8", true],
  ["11.1.2.3", "10.0.0.0/8,2.3,11.0.0.0/99,fd00::/8", false],
  ["fd00::1", "fd00::/8", true],
  ["fd00::1", "[fd00::1]:443", true],
])("%s:443 under NO_PROXY=%s is direct: %s", (host, noProxy, direct) => {
  expect(isDirect(host, 443, noProxy)).toBe(direct);
});
