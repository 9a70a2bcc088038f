// Runs a command in a network namespace, with loopback ports joined to unix sockets, which reach across namespaces.
// Usage: bridge.mjs '[[LISTEN, CONNECT], ...]' COMMAND...
import { spawn } from "node:child_process";
import { createConnection, createServer } from "node:net";

const [pairs, program, ...words] = process.argv.slice(2);
const optionsFor = (address) =>
  typeof address === "number" ? { host: "127.0.0.1", port: address } : { path: address };

for (const [from, to] of JSON.parse(pairs)) {
  createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
    const far = createConnection({ ...optionsFor(to), allowHalfOpen: true, noDelay: true });
    near.on("error", () => far.destroy()).pipe(far);
    far.on("error", () => near.destroy()).pipe(near);
  }).listen(optionsFor(from));
}
spawn(program, words, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
