import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { redisName } from "../../config/environment.ts";
import { InputError } from "../../lib/errors/input-error.ts";
import { socketPath } from "../../queue/embedded/socket-path.ts";
import { Refused } from "../../src/service/refused.ts";
import type { ApiContext } from "../../src/service/request-context.ts";
import { type Answer, Call, type CallName, calls } from "../hub-client/calls.ts";
import { type Answers, answersOf, type RequestContext } from "./answers.ts";
import { apiContext } from "./api-context.ts";
import type { Hub, HubOptions } from "./open-hub.ts";

/** The hub's private socket, through which the terminal and the library reach it. */
export interface SocketServer {
  attached(): number;
  /** Admits nobody new. Those inside stay until the process exits, which is how they learn that it has. */
  shut(): void;
}

/** Only a background hub has these. */
export interface Exits {
  /** Whether the hub has begun to exit, as it does when nothing holds it. */
  ifIdle(): Promise<boolean>;
  now(): void;
}

/** Live lines are dropped for a reader that is this far behind. The folder's log has them all. */
const maxUnread = 4 * 1024 * 1024;

export async function openSocketServer(
  hub: Hub,
  { environment, log }: HubOptions,
  exits: Exits | null,
  api: ApiContext = apiContext(hub, environment),
): Promise<SocketServer> {
  const inside = new Set<Socket>();
  const campaignAnswers = answersOf(hub, api);

  function admit(socket: Socket): void {
    const gone = new AbortController();
    const send = (answer: Answer): boolean => socket.writable && socket.write(`${JSON.stringify(answer)}\n`);
    const answers: Answers<CallName> = {
      ...campaignAnswers,
      hello: async () => ({
        pid: process.pid,
        background: exits !== null,
        configFile: environment.configFile,
        redis: redisName(environment),
      }),
      async handOver() {
        exits?.now();
        return {};
      },
      async leave() {
        inside.delete(socket);
        return { exiting: (await exits?.ifIdle()) ?? false };
      },
    };

    async function hear(line: string): Promise<void> {
      const { id, name, caller, input } = Call.parse(JSON.parse(line));
      const visit: RequestContext = {
        caller,
        gone: gone.signal,
        update: (update) => socket.writableLength < maxUnread && send({ id, update }),
      };
      try {
        send({ id, output: await answers[name](calls[name].input.parse(input) as never, visit) });
      } catch (error) {
        if (!(error instanceof InputError)) log.error({ err: error }, `${name} failed`);
        send({ id, error: { message: (error as Error).message, code: codeOf(error) } });
      }
    }

    inside.add(socket);
    const lines = createInterface({ input: socket }).on("error", () => {});
    lines.on("line", (line) => hear(line).catch(() => socket.destroy()));
    socket.on("error", () => {});
    socket.on("close", () => {
      inside.delete(socket);
      gone.abort();
    });
  }

  const path = socketPath(environment.home, "hub");
  // The caller holds the hub's lock, so a socket that is there is a dead hub's.
  rmSync(path, { force: true });
  const server = createServer(admit).listen(path);
  await once(server, "listening");
  return { attached: () => inside.size, shut: () => server.close() };
}

/** Null for a fault, which is no person's mistake. */
function codeOf(error: unknown): string | null {
  if (error instanceof Refused) return error.code;
  return error instanceof InputError ? "bad_input" : null;
}
