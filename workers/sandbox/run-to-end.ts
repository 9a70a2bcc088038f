import { after } from "../../lib/async/timer.ts";
import { FaultError } from "../../lib/errors/fault.ts";
import { splitLines } from "./lines.ts";
import type { Finished, Program, RunOptions } from "./sandbox.ts";
import { keepTail } from "./tail.ts";

export async function runToEnd(start: () => Program, options: RunOptions): Promise<Finished> {
  const { input, timeoutMs, signal, onLine, maxLineLength } = options;
  if (signal?.aborted) return { exitCode: null, timedOut: false, stdout: "", output: "" };

  const program = start();
  const stdout = keepTail();
  const output = keepTail();
  let timedOut = false;
  const timeOut = (): void => {
    timedOut = true;
    program.end();
  };
  const cancelTimer = timeoutMs === undefined ? undefined : after(timeoutMs, timeOut);
  signal?.addEventListener("abort", program.end);
  program.stdin.end(input);

  const read = async (name: "stdout" | "stderr"): Promise<void> => {
    const lines = onLine && splitLines((line, cut) => onLine(line, name, cut), maxLineLength);
    for await (const text of program[name].setEncoding("utf8")) {
      if (name === "stdout") stdout.push(text);
      output.push(text);
      lines?.push(text.replace(/\r\n?/g, "\n"));
    }
    lines?.end();
  };
  try {
    const [exitCode] = await Promise.all([program.exited, read("stdout"), read("stderr")]);
    const fault = program.fault?.(output.text());
    if (fault) throw new FaultError(fault);
    return { exitCode, timedOut, stdout: stdout.text(), output: output.text() };
  } finally {
    cancelTimer?.();
    signal?.removeEventListener("abort", program.end);
    // It is still running only if `onLine` threw.
    program.end();
    await program.exited;
  }
}
