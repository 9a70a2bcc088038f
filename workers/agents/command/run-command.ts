import { splitLines } from "../../sandbox/lines.ts";
import type { Program } from "../../sandbox/sandbox.ts";
import { keepTail } from "../../sandbox/tail.ts";
import type { Turn } from "../agent.ts";
import { type Exit, maxKeptBytes, readOutput, reportActivity } from "../outcomes.ts";

export interface CommandResult extends Exit {
  /** The tail of its standard output. */
  text: string;
  /** Why Kapso ended it. Null when it exited by itself. */
  endedFor: "stop" | "result" | null;
}

const closingTags = {
  ideate: ["idea"],
  implement: ["code_changes_summary", "evaluation_script_path", "evaluation_output", "score", "technical_difficulties"],
  judge: ["feedback", "evaluation_valid", "goal_achieved", "memory"],
};
const anyClosingTag = Object.values(closingTags).flat().join("|");
const endsWithResult = new RegExp(`</(${anyClosingTag})>\\s*(<cost_usd>[^<]*</cost_usd>\\s*)?$`);

/** Gives a program its prompt and reads its output to the end. One that is silent after its closing tags is ended. */
export async function runCommand(
  turn: Turn,
  program: Program,
  stop: AbortSignal,
  resultGraceMs: number,
): Promise<CommandResult> {
  const text = keepTail(maxKeptBytes.text);
  const lastOutput = keepTail(1024);
  const lines = splitLines((line) => {
    if (!line.startsWith("<")) reportActivity(turn, line);
  });
  let endedFor: CommandResult["endedFor"] = null;

  function end(reason: CommandResult["endedFor"]): void {
    endedFor ??= reason;
    program.end();
  }
  const silence = setTimeout(() => {
    if (endsWithResult.test(lastOutput.text())) end("result");
  }, resultGraceMs);
  stop.addEventListener("abort", () => end("stop"));
  program.stdin.end(turn.prompt);

  const exit = await readOutput(program, (chunk) => {
    for (const reader of [text, lastOutput, lines]) reader.push(chunk);
    silence.refresh();
  }).finally(() => clearTimeout(silence));
  lines.end();
  return { ...exit, text: text.text(), endedFor };
}
