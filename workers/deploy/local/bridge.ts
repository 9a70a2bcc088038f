// Runs inside the sandbox, beside the program. It is copied there alone, so it cannot import execa or any package.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { constants } from "node:os";
import { dirname } from "node:path";
import { pipeline } from "node:stream";

const [, self = "", start = ""] = process.argv;
// The service's variables arrive with a prefix. They come last, so that they override the sandbox's.
const prefix = "KAPSO_SERVICE_";
const given = Object.entries(process.env);
const variables = Object.fromEntries([
  ...given.filter(([name]) => !name.startsWith(prefix)),
  ...given.flatMap(([name, value]) => (name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [])),
]);
const port = Number(variables.PORT);
const cwd = process.cwd();
process.chdir(dirname(self));

// Below the range that $PORT comes from, and not a port that programs commonly use.
const proxyPort = 28_931;
const egressProxy = createServer({ allowHalfOpen: true }, (call) => join(call, "out.sock")).listen(
  proxyPort,
  "127.0.0.1",
);
await once(egressProxy, "listening");
const proxy = `http://127.0.0.1:${proxyPort}`;
const proxies = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, ALL_PROXY: proxy, NO_PROXY: "localhost,127.0.0.1,::1" };
const inLowerCase = Object.fromEntries(Object.entries(proxies).map(([name, value]) => [name.toLowerCase(), value]));
const env = { ...variables, ...proxies, ...inLowerCase, NODE_USE_ENV_PROXY: "1" };

const program = spawn("/bin/sh", ["-c", start], { cwd, env, stdio: ["ignore", "inherit", "inherit"] });
program.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
// The program gets the same signal, and may want to finish its calls.
process.on("SIGTERM", () => {});

// The supervisor writes one byte for each incoming connection.
process.stdin.on("data", (callers: Buffer) => {
  for (const _ of callers) join(connect({ port, allowHalfOpen: true, noDelay: true }), "in.sock");
});

function join(socket: Socket, path: string): void {
  pipeline(socket, connect({ path, allowHalfOpen: true }), socket, () => {});
}
