import { randomUUID } from "node:crypto";
import { parseJson } from "../../../lib/text/json.ts";
import { splitLines } from "../../sandbox/lines.ts";
import type { Program } from "../../sandbox/sandbox.ts";
import { keepTail } from "../../sandbox/tail.ts";
import type { Turn } from "../agent.ts";
import { exitReport, maxKeptBytes, readOutput, reportActivity } from "../outcomes.ts";
import { openRunGate } from "../run-gate.ts";
import type { Conversation, ConversationState, Driver, Verdict, Wire } from "./driver.ts";

/** One run's connection to its program. It takes `say` and `stop` even before the program has started. */
export interface Connection {
  /** Starts the program and converses until it is gone. */
  run(
    driver: Pick<Driver, "program" | "converse">,
    before: ConversationState | null,
    start: () => Program,
  ): Promise<ConversationResult>;
  say(text: string): Promise<boolean>;
  stop(): void;
  close(): void;
}

interface ConversationResult {
  verdict: Verdict;
  text: string;
  acted: boolean;
  conversation: Conversation;
}

/** How long a program has to exit by itself. The sandbox's own grace follows, and a stop must fit both in 3 s. */
const graceMs = { finished: 2000, otherwise: 700 };
/** A line holds a whole prompt or tool result, pictures included. */
const maxLineLength = 32 * 1024 * 1024;

export function openConnection(turn: Turn): Connection {
  const messages = openMessages();
  const gate = openRunGate(turn);
  const text = keepTail(maxKeptBytes.text);
  const deadlines: NodeJS.Timeout[] = [];
  let program: Program | null = null;
  let conversation: Conversation | null = null;
  let verdict: Verdict | null = null;
  let acted = false;

  function conclude(reached: Verdict): void {
    verdict ??= reached;
    messages.refuseMore();
    gate.close();
    const grace = reached.kind === "finished" ? graceMs.finished : graceMs.otherwise;
    if (program) deadlines.push(setTimeout(program.end, grace));
  }

  const wire: Wire = {
    send(message) {
      if (program?.stdin.writable) program.stdin.write(`${JSON.stringify(message)}\n`);
    },
    decide: gate.decide,
    acted() {
      acted = true;
      // Messages wait for the first answer: a run without one keeps no transcript, so they would be lost.
      messages.deliverTo((id, said) => conversation?.say(id, said));
    },
    said(said) {
      text.push(`${said}\n`);
      reportActivity(turn, said);
    },
    did: (line) => reportActivity(turn, line),
    taken: messages.settle,
    end(reached) {
      conclude(reached);
      program?.stdin.end();
    },
  };

  return {
    async run(driver, before, start) {
      program = verdict ? null : start();
      const opened = driver.converse(turn, before, wire);
      conversation = opened;
      if (program) {
        const lines = splitLines((line) => opened.onMessage(parseJson(line)), maxLineLength);
        const { exitCode, stderr } = await readOutput(program, lines.push);
        lines.end();
        verdict ??= { kind: "error", cause: exitReport(driver.program, exitCode, stderr) };
      }
      return { verdict: verdict ?? { kind: "stopped" }, text: text.text(), acted, conversation: opened };
    },
    say: messages.say,
    stop() {
      if (!verdict && conversation?.interrupt()) conclude({ kind: "stopped" });
      else wire.end({ kind: "stopped" });
    },
    close() {
      program = null;
      for (const deadline of deadlines) clearTimeout(deadline);
      messages.close();
      gate.close();
    },
  };
}

/** Queues people's messages to a live run until the program accepts them or the run ends. */
interface Messages {
  say(text: string): Promise<boolean>;
  /** Sends the queued messages, and each later one as it arrives. */
  deliverTo(send: Send): void;
  settle(id: string, taken: boolean): void;
  /** Stops sending. A message that was already sent may still be accepted. */
  refuseMore(): void;
  /** Resolves every pending message as not accepted. */
  close(): void;
}

type Send = (id: string, text: string) => void;

function openMessages(): Messages {
  const unsettled = new Map<string, (taken: boolean) => void>();
  const waiting: [id: string, text: string][] = [];
  let send: Send | null = null;
  let open = true;

  function flush(): void {
    if (open && send) for (const [id, text] of waiting.splice(0)) send(id, text);
  }
  function settle(id: string, taken: boolean): void {
    unsettled.get(id)?.(taken);
    unsettled.delete(id);
  }
  return {
    async say(text) {
      if (!open) return false;
      const id = randomUUID();
      const taken = new Promise<boolean>((resolve) => unsettled.set(id, resolve));
      waiting.push([id, text]);
      flush();
      return taken;
    },
    deliverTo(sender) {
      send = sender;
      flush();
    },
    settle,
    refuseMore() {
      open = false;
    },
    close() {
      open = false;
      for (const id of unsettled.keys()) settle(id, false);
    },
  };
}
