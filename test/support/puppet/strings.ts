import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";

export type Puppet = Awaited<ReturnType<typeof startPuppet>>;
export type PuppetRun = Awaited<ReturnType<typeof runOver>>;

/** A real `command` agent, in the real sandbox, that a test drives step by step. */
export async function startPuppet() {
  const runs: PuppetRun[] = [];
  const sockets: Socket[] = [];
  let taken = 0;
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    runOver(socket).then(
      (run) => runs.push(run),
      () => {},
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });

  const port = String((server.address() as AddressInfo).port);
  return {
    /** The value of `agents.implement` in the config. */
    config: { kind: "command", command: [process.execPath, join(import.meta.dirname, "puppet.mjs"), port] },
    /** Every run so far. */
    runs,
    /** The next run that the test has not had yet. */
    async next() {
      await expect.poll(() => runs.length, { message: "the agent's next run" }).toBeGreaterThan(taken);
      return runs[taken++];
    },
  };
}

/** A request with every field filled in. */
export function need(key: string, fields: Record<string, string> = {}) {
  return {
    key,
    hit: "401 Unauthorized",
    tried: "Retried once.",
    fix: "Add it to the env file.",
    next_steps: "Fetch the data.",
    ...fields,
  };
}

async function runOver(socket: Socket) {
  const ended = new Promise((resolve) => socket.once("close", resolve));
  const lines = createInterface({ input: socket })
    .on("error", () => {})
    [Symbol.asyncIterator]();
  const hear = async () => JSON.parse((await lines.next()).value);
  const order = (value: object) => {
    socket.write(`${JSON.stringify(value)}\n`);
    return hear();
  };
  const { prompt, env, cwd } = (await hear()) as { prompt: string; env: Record<string, string>; cwd: string };

  const run = {
    prompt,
    env,
    cwd,
    /** Resolves when the process has gone. */
    ended,
    shell: (shell: string): Promise<{ status: number; output: string }> => order({ shell }),
    tools: async (): Promise<string[]> =>
      (await order({ method: "tools/list" })).result?.tools.map(({ name }) => name) ?? [],
    /** What the tool answered, or its error. */
    async call(name: string, input: object = {}): Promise<string> {
      const { result, error } = await order({ method: "tools/call", params: { name, arguments: input } });
      return result?.content[0].text ?? error.message;
    },
    async exit(say = "", exit = 0) {
      socket.write(`${JSON.stringify({ say, exit })}\n`);
      await ended;
    },
    /** Asks, and ends its turn. */
    async ask(...needs: (string | object)[]) {
      const requests = needs.map((each) => (typeof each === "string" ? need(each) : each));
      const answer = await run.call("request_from_user", { requests });
      await run.exit("Waiting.");
      return answer;
    },
    /** Makes the test project measure this, and reports it. */
    async score(score: number | string, claimed = score) {
      await run.shell(`echo ${score} > score.txt`);
      await run.exit(`<code_changes_summary>Set it to ${score}.</code_changes_summary><score>${claimed}</score>`);
    },
  };
  return run;
}
