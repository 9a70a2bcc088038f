import { readFileSync } from "node:fs";
import { constants } from "node:os";
import type { Duplex } from "node:stream";
import { z } from "zod";
import type { Launch, Launcher } from "./cell.ts";
import { grantsFor } from "./grants.ts";
import { mountArguments } from "./mounts.ts";
import { attempt } from "./paths.ts";
import { signalGroup, supervise } from "./supervise.ts";
import { gpuDevices } from "./system.ts";

const ISOLATION = [
  ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--die-with-parent", "--new-session"],
  // Root would otherwise keep its capabilities, and could unmount a cover or make a mount writable.
  ...["--cap-drop", "ALL"],
];

/** bubblewrap reports death by a signal as 128 plus its number. Other codes up there are programs' own. */
const DEATHS = (["SIGILL", "SIGABRT", "SIGBUS", "SIGFPE", "SIGKILL", "SIGSEGV", "SIGPIPE", "SIGTERM"] as const).map(
  (signal) => 128 + constants.signals[signal],
);

const Info = z.object({ "child-pid": z.number().int().min(2) });

export function bubblewrap(bwrap: string): Launcher {
  return (launch) => {
    // Options go down a pipe, and bwrap starts with no variables: `ps` shows no secret, and LD_PRELOAD misses it.
    const options = optionsFor(launch).map((option) => `${option}\0`);
    let info = "";
    const { program, channels } = supervise({
      command: [bwrap, "--args", "3", "--info-fd", "4", "--", launch.program, ...launch.args],
      cwd: "/",
      env: {},
      channels: 2,
      askToEnd: () => askToEnd(info),
    });
    const [optionsPipe, infoPipe]: (Duplex | undefined)[] = channels;
    optionsPipe?.end(options.join(""));
    infoPipe?.on("data", (chunk) => {
      info += chunk;
    });
    return {
      ...program,
      exited: program.exited.then((code) => (code !== null && DEATHS.includes(code) ? null : code)),
    };
  };
}

function optionsFor(launch: Launch): string[] {
  const { walls, cwd, env } = launch;
  return [
    ...ISOLATION,
    ...(walls.network ? [] : ["--unshare-net"]),
    ...mountArguments(grantsFor(launch)),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...(walls.gpu ? gpuDevices() : []).flatMap((device) => ["--dev-bind-try", device, device]),
    ...["--remount-ro", "/", "--chdir", cwd],
    ...Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value]),
  ];
}

/**
 * SIGTERM to bwrap would kill the program outright. It goes to the group inside instead, whose leader, the
 * namespace's init, ignores it. A program such as `timeout` moves to a group of its own, which gets it too.
 */
function askToEnd(info: string): boolean {
  const init = attempt(() => Info.parse(JSON.parse(info))["child-pid"]);
  if (init === undefined) return false;
  const children = attempt(() => readFileSync(`/proc/${init}/task/${init}/children`, "utf8"));
  if (children === "") return false;
  if (children) signalGroup(Number.parseInt(children, 10), "SIGTERM");
  return signalGroup(init, "SIGTERM");
}
