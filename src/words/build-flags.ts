import { checkInput } from "../../config/files/check-input.ts";
import { at, InputError, quote } from "../../config/input-error.ts";
import type { AgentKind } from "../../config/settings.ts";
import { readAgentKind } from "../../config/values/agent-kind.ts";
import { orNone, readSwitch } from "../../config/values/choice.ts";
import { readDeadline } from "../../config/values/clock-time.ts";
import { readDuration } from "../../config/values/duration.ts";
import { readCount, readMoney, readNumber } from "../../config/values/number.ts";
import type { BriefDraft } from "../brief/brief.ts";
import { maxIterations, maxLanes, objective, shellCommand } from "../brief/fields.ts";
import type { Launch } from "../campaign/launch.ts";
import type { Flags } from "./commands.ts";

export interface BuildFlags {
  draft: BriefDraft;
  agent: AgentKind | null;
  base: string | null;
  resume: string | null;
  tools: Partial<Launch["tools"]>;
}

/** Reads the flags of `build`, or the chat form's fields, which have the same names. A blank value is absent. */
export function readBuildFlags(flags: Flags): BuildFlags {
  const read = <T>(name: string, reader: (written: string) => T): T | undefined => {
    const value = flags[name];
    if (value === true) throw new InputError(`--${name}: it has no value. Write one after it.`);
    return value?.trim() ? at(`--${name}`, () => reader(value.trim())) : undefined;
  };

  const budget = stated({
    iterations: read("iterations", (written) => readCount(written, maxIterations)),
    timeMs: read("time", orNone(readDuration)),
    costUsd: read("cost", orNone(readMoney)),
    until: read("until", orNone(readDeadline)),
  });
  const search = stated({
    lanes: read("lanes", (written) => readCount(written, maxLanes)),
    patience: read(
      "patience",
      orNone((written) => readCount(written, maxIterations)),
    ),
  });
  const draft = stated({
    objective: read("objective", (value) => checkInput(objective, { value, placeOf: () => "" })),
    evaluate: read("evaluate", (value) => checkInput(shellCommand, { value, placeOf: () => "" })),
    harness: read("harness", String),
    direction: readDirection(flags),
    target: read("target", orNone(readNumber)),
    budget: Object.keys(budget).length > 0 ? budget : undefined,
    search: Object.keys(search).length > 0 ? search : undefined,
  });
  return {
    draft,
    agent: read("agent", readAgentKind) ?? null,
    base: read("base", readRef) ?? null,
    resume: read("resume", String) ?? null,
    tools: stated({
      notifyUser: flags["no-notices"] ? false : undefined,
      askUser: flags["no-questions"] ? false : undefined,
      unattended: flags.unattended ? true : undefined,
    }),
  };
}

function readDirection(flags: Flags): BriefDraft["direction"] {
  const chosen = (["minimize", "maximize"] as const).filter((name) => {
    const value = String(flags[name] ?? "").trim();
    return value !== "" && at(`--${name}`, () => readSwitch(value));
  });
  if (chosen.length > 1) throw new InputError("--minimize, --maximize: they contradict each other. Give one.");
  return chosen[0];
}

/** Git would take a leading dash for an option, and a colon or a star for a refspec. */
function readRef(written: string): string {
  if (written.length <= 250 && !/^[-+]|[\s\p{Cc}:*?[\\]|\.\./u.test(written)) return written;
  throw new InputError(`${quote(written)} is not a git ref. Name a branch, a tag or a commit.`);
}

function stated<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}
