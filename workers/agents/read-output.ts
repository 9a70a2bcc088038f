import { finished } from "node:stream/promises";
import { FaultError } from "../../src/campaign/runs.ts";
import type { Program } from "../sandbox/sandbox.ts";
import { keepTail } from "../sandbox/tail.ts";
import { maxKeptBytes } from "./outcomes.ts";

export interface Exit {
  exitCode: number | null;
  /** Its tail. */
  stderr: string;
}

/** Drains both outputs until the program is gone. Throws a FaultError if the sandbox never ran it. */
export async function readOutput(program: Program, onStdout: (chunk: Buffer) => void): Promise<Exit> {
  const tail = keepTail(maxKeptBytes.stderr);
  const [exitCode] = await Promise.all([
    program.exited,
    finished(program.stdout.on("data", onStdout)),
    finished(program.stderr.on("data", tail.push)),
  ]);
  const stderr = tail.text();
  const fault = program.fault?.(stderr);
  if (fault) throw new FaultError(fault);
  return { exitCode, stderr };
}
