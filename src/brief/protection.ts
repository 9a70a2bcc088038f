import { posix } from "node:path";
import type { Brief } from "./brief.ts";
import { namedFiles } from "./named-files.ts";
import { type Scripts, scriptsRunBy } from "./npm-scripts.ts";
import { matcherFor } from "./paths.ts";

const interpreter = /^(node|tsx|ts-node|bun|deno|python[\d.]*|sh|bash|ruby|perl)$/;

/** Every command whose result decides whether a candidate stands. */
export function judgingCommands({ evaluate, gates, guards, holdout, cost }: Brief): string[] {
  const others = [...guards.map((guard) => guard.evaluate), holdout?.evaluate, cost?.estimator];
  return [evaluate, ...gates, ...others.filter((command) => command !== undefined)];
}

/** Adds to `protect` what is protected unasked. `editable` wins over those, but not over what the brief lists. */
export function withProtection(brief: Brief, sourceFiles: string[], scripts: Scripts): Brief {
  const folder = brief.workdir ?? ".";
  const isEditable = matcherFor(brief.editable);
  const results = [brief.metric, ...brief.guards].flatMap((each) => (each?.file ? posix.join(folder, each.file) : []));
  const filesOf = (commands: string[]): string[] =>
    commands
      .flatMap((command) => namedFiles(command, sourceFiles, folder))
      .filter((path) => !isEditable(path) && !results.includes(path));
  const behind = (commands: string[]): string[] =>
    scriptsRunBy(commands, scripts).flatMap((name) => (Object.hasOwn(scripts, name) ? programsIn(scripts[name]) : []));

  // Of a gate or a guard only the script that it runs is protected: its other arguments are often the files to improve.
  const checks = [...brief.gates, ...brief.guards.flatMap(({ evaluate }) => evaluate ?? [])];
  const firstWords = brief.gates.map((gate) => gate.trim().split(/\s+/).slice(0, 2).join(" "));
  const others = filesOf([
    brief.cost?.estimator ?? "",
    brief.holdout?.evaluate ?? "",
    ...firstWords,
    ...checks.flatMap(programsIn),
    ...behind(checks),
  ]);
  const listed = ["kapso_evaluation", ...brief.protect, "kapso.yaml", brief.briefFile];
  const evaluated = filesOf([brief.evaluate, ...behind([brief.evaluate])]);
  const isListed = matcherFor([...listed, ...others]);
  return {
    ...brief,
    protect: [...new Set([...listed, ...evaluated, ...others])],
    implied: [...new Set([...brief.implied, ...evaluated.filter((path) => !isListed(path))])],
  };
}

/** Of each command in a line, the program and the script that an interpreter is given. */
function programsIn(line = ""): string[] {
  return line.split(/&&|\|\|?|;/).map((command) => {
    const [program = "", script = ""] = command.split(/\s+/).filter((word) => word && !/^-|^\w+=/.test(word));
    return interpreter.test(program) ? script : program;
  });
}
