// A `command` agent with no mind of its own: it reports to the test that holds its strings, and does as it is told.
import { spawnSync } from "node:child_process";
import { createConnection } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const prompt = await text(process.stdin);
const strings = createConnection(Number(process.argv[2]), "127.0.0.1");
const send = (value) => strings.write(`${JSON.stringify(value)}\n`);
send({ prompt, env: process.env, cwd: process.cwd() });

for await (const line of createInterface({ input: strings })) {
  const order = JSON.parse(line);
  if ("shell" in order) {
    const { status, stdout, stderr } = spawnSync("/bin/sh", ["-c", order.shell], { encoding: "utf8" });
    send({ status, output: stdout + stderr });
  } else if ("method" in order) {
    const response = await fetch(process.env.KAPSO_TOOLS_URL, {
      method: "POST",
      headers: { authorization: `Bearer ${process.env.KAPSO_TOOLS_TOKEN}` },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...order }),
    });
    send(await response.json());
  } else {
    process.stdout.write(order.say, () => process.exit(order.exit));
  }
}
