import { parseJson } from "../../../lib/text/json.ts";
import { splitLines } from "../../sandbox/lines.ts";
import type { Program } from "../../sandbox/sandbox.ts";
import { keepTail } from "../../sandbox/tail.ts";
import type { Turn } from "../agent.ts";
import { exitReport, maxKeptBytes, readOutput, reportActivity } from "../outcomes.ts";
import { openRunGate } from "../run-gate.ts";
import type { Conversation, ConversationState, Driver, Verdict, Wire } from "./driver.ts";
import { openMessages } from "./messages.ts";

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
      // Not sooner: a run that the model never answered keeps no transcript, and would lose what it had taken.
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
