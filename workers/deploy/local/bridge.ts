// Runs inside the sandbox, beside the program. It is copied there alone, so it imports only Node's own modules.
import { spawn } from "node:child_process";
import { connect, type Socket } from "node:net";
import { constants } from "node:os";
import { dirname } from "node:path";
import { pipeline } from "node:stream";

const [, self = "", start = ""] = process.argv;

const program = spawn("/bin/sh", ["-c", start], { stdio: ["ignore", "inherit", "inherit"] });
program.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
// The program gets the same signal, and may want to finish its calls.
process.on("SIGTERM", () => {});
process.chdir(dirname(self));

process.stdin.on("data", (callers: Buffer) => {
  for (const _ of callers) {
    const port = Number(process.env.PORT);
    join(connect({ path: "in.sock", allowHalfOpen: true }), connect({ port, allowHalfOpen: true, noDelay: true }));
  }
});

function join(one: Socket, other: Socket): void {
  pipeline(one, other, one, () => {});
}
