import { type Duplex, PassThrough } from "node:stream";
import { execa } from "execa";
import { attempt } from "./paths.ts";
import { closeWriters, outputPipes } from "./pipes.ts";
import { relay } from "./relay.ts";
import type { Program } from "./sandbox.ts";
import { startWatcher } from "./watcher.ts";

interface Spawn {
  command: [string, ...string[]];
  cwd: string;
  env: Record<string, string>;
  /** How many pipes it gets after the standard three. */
  channels: number;
  /** Sends SIGTERM. False means that nothing was there to hear it. */
  askToEnd(pid: number): boolean;
}

const GRACE_MS = 2000;
/** As in a shell. */
const COULD_NOT_START = 126;

/** Starts a process in a group of its own, and sees to it that nothing it starts outlives it or the worker. */
export function supervise(spawn: Spawn): { program: Program; channels: Duplex[] } {
  const [file, ...args] = spawn.command;
  const watcher = startWatcher();
  const pipes = outputPipes();
  const outputs = pipes ? [pipes.stdout.writer, pipes.stderr.writer] : ["pipe", "pipe"];
  const child = execa(file, args, {
    cwd: spawn.cwd,
    env: { ...spawn.env, ...watcher.mark },
    extendEnv: false,
    detached: true,
    stdio: ["pipe", ...outputs, ...Array(spawn.channels).fill("pipe")] as ["pipe", "pipe", "pipe"],
    buffer: false,
    reject: false,
  });
  closeWriters(pipes);
  const stdout = relay(pipes?.stdout.reader ?? child.stdout);
  const stderr = relay(pipes?.stderr.reader ?? child.stderr);
  const { pid } = child;
  if (pid === undefined) {
    const complaint = watcher.sweep().then(async () => (await child).originalMessage);
    return { program: neverStarted(complaint), channels: [] };
  }
  watcher.watch(pid);

  let running = true;
  let deadline: NodeJS.Timeout | undefined;
  // Not execa's promise, which also waits for whoever else holds the pipes.
  const exited = new Promise<number | null>((resolve) => child.once("exit", resolve)).then(async (code) => {
    running = false;
    clearTimeout(deadline);
    await watcher.sweep();
    await Promise.all([stdout.finish(), stderr.finish()]);
    return code;
  });
  const end = (): void => {
    if (!running || deadline) return;
    deadline = setTimeout(() => signalGroup(pid, "SIGKILL"), spawn.askToEnd(pid) ? GRACE_MS : 0);
  };
  // A program may exit without reading its input.
  child.stdin.on("error", () => {});
  return {
    program: { stdin: child.stdin, stdout: stdout.stream, stderr: stderr.stream, exited, end },
    channels: child.stdio.slice(3) as Duplex[],
  };
}

/** False when the group is not there. */
export function signalGroup(leader: number, signal: NodeJS.Signals): boolean {
  return attempt(() => process.kill(-leader, signal)) ?? false;
}

function neverStarted(complaint: Promise<string | undefined>): Program {
  const stderr = new PassThrough();
  const exited = complaint.then((text) => {
    stderr.end(`The program could not start: ${text}\n`);
    return COULD_NOT_START;
  });
  return { stdin: new PassThrough().resume(), stdout: new PassThrough().end(), stderr, exited, end: () => {} };
}
