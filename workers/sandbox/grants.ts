import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { isWithin } from "../../lib/files/is-within.ts";
import { statOf, type Trail, trace } from "./paths.ts";
import type { Launch } from "./runner.ts";
import { COMMON_GROUND, GPU_SYSTEM, SYSTEM, SYSTEM_SECRETS } from "./system.ts";
import { type Need, programNeeds, toolchainNeeds } from "./toolchains.ts";
import { certificatePaths } from "./variables.ts";

/** What one program may see. The deepest path decides; for one and the same path, the later field does. */
export interface Grants {
  readable: Trail[];
  writable: Trail[];
  /** Private to the operator or the system. */
  covered: string[];
  /** Kapso's secrets, which it may write or replace while the program runs. */
  hidden: string[];
  /** The working folder and the scratch home. */
  own: Trail[];
}

export function grantsFor(launch: Launch): Grants {
  const { policy, host, cwd } = launch;
  const hidden = (policy.hidden ?? []).map((path) => trace(path).real);
  const covered = [...SYSTEM_SECRETS.map((path) => trace(path).real), ...(isSystemAccount(launch) ? [] : [host.home])];
  const writable = policy.writable.map(trace);
  const readable = policy.readable.map(trace);
  // Starting in a read-only mount does not make it writable.
  const startsInMount = readable.some(({ real }) => isWithin(trace(cwd).real, real));
  const own = [policy.cwd, policy.home, ...(startsInMount ? [] : [cwd])].map(trace);

  // An earlier program of this run may have left a link where it could write. That must open nothing.
  const isRunsOwn = (path: string): boolean => [...own, ...writable].some(({ real }) => isWithin(path, real));
  const isHonest = ({ links }: Trail): boolean => !links.some(({ path }) => isRunsOwn(path));
  const program = trace(launch.program);
  const isOperators = launch.chosenByOperator && isHonest(program) && !isRunsOwn(program.real);
  const needs = [...toolchainNeeds(host), ...(isOperators ? programNeeds(launch.program, host) : [])];

  return {
    readable: [
      ...[...SYSTEM, ...(policy.gpu ? GPU_SYSTEM : []), ...certificatePaths(host)].map(trace),
      ...harmless(needs, host.home, hidden),
      ...readable,
      ...namedFiles(launch.args, readable, [...hidden, ...covered]),
    ].filter((trail) => isHonest(trail) && existsSync(trail.real)),
    writable: writable.filter(isHonest),
    covered,
    hidden,
    own: own.filter(isHonest),
  };
}

/** Such accounts have `/` or `/usr/sbin` for a home, and covering that would leave nothing to run. */
function isSystemAccount({ host }: Launch): boolean {
  return [...SYSTEM, "/tmp"].some((path) => isWithin(trace(path).real, host.home));
}

/** Needs are guessed from PATH, and no guess may open a home or a plain folder of a hidden repository. */
function harmless(needs: Need[], home: string, hidden: string[]): Trail[] {
  const tooWide = [home, trace(join(home, ".local")).real, ...COMMON_GROUND];
  return needs.flatMap(({ path, installed }) => {
    const trail = trace(path);
    if (tooWide.some((folder) => isWithin(folder, trail.real))) return [];
    return installed || !hidden.some((folder) => isWithin(trail.real, folder)) ? [trail] : [];
  });
}

/** A script at the very top of a hidden folder cannot have that folder, but it can have itself. */
function namedFiles(args: string[], readable: Trail[], closed: string[]): Trail[] {
  const refused = readable.filter(({ real }) => closed.includes(real));
  if (refused.length === 0) return [];
  const files = args.filter((arg) => isAbsolute(arg) && statOf(arg)?.isFile()).map(trace);
  return files.filter((file) => refused.some(({ real }) => dirname(file.real) === real));
}
