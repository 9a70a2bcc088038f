import { z } from "zod";
import { checkInput } from "../../config/files/check-input.ts";
import { listOf } from "../../config/files/fields.ts";
import { InputError, quote } from "../../config/input-error.ts";
import { Brief, type BriefDraft } from "./brief.ts";
import { maxIterations, maxLanes, maxRepeats, objective, repositoryPath, rule, shellCommand } from "./fields.ts";
import { namedFiles } from "./named-files.ts";

const defaults: BriefDraft = {
  setup: null,
  direction: "maximize",
  target: null,
  budget: { iterations: 10, timeMs: null, costUsd: null, until: null },
  search: { parent: "best", seed: 0, lanes: 1, patience: null },
  evaluation: { timeoutMs: 3600_000, network: true, exclusive: false, repeats: null },
  cost: null,
  rules: [],
  protect: ["kapso_evaluation"],
  gates: [],
  holdout: null,
  start: null,
  harness: null,
};

/** Lays the drafts over the defaults, later ones on top. `sourceFiles` are paths from the repository's root. */
export function resolveBrief(drafts: BriefDraft[], sourceFiles: string[], { mayDraft = false } = {}): Brief {
  const layers = [defaults, ...drafts];
  const inner = (key: "budget" | "search" | "evaluation"): object => overlay(layers.map((layer) => layer[key] ?? {}));
  const merged = {
    ...overlay(layers),
    budget: inner("budget"),
    search: inner("search"),
    evaluation: inner("evaluation"),
  };
  if (!merged.objective) {
    throw new InputError(
      'The brief has no objective. Say what to achieve with --objective "…", or with `objective:` in kapso.yaml.',
    );
  }
  merged.evaluate ??= "";
  if (!merged.evaluate && !mayDraft) {
    throw new InputError(
      "The brief has no evaluation. Give a command that prints a line like `score: 0.83` " +
        'with --evaluate "…", or with `evaluate:` in kapso.yaml.',
    );
  }

  const brief = checkInput(WithinLimits, { value: merged, placeOf: () => "The brief" });
  // Of a gate only the script that it runs is protected: its other arguments are often the very files to improve.
  const gateScripts = brief.gates.map((gate) => gate.trim().split(/\s+/).slice(0, 2).join(" "));
  const named = [brief.evaluate, brief.cost?.estimator ?? "", brief.holdout?.evaluate ?? "", ...gateScripts].flatMap(
    (command) => namedFiles(command, sourceFiles),
  );
  return { ...brief, protect: [...new Set(["kapso_evaluation", ...brief.protect, "kapso.yaml", ...named])] };
}

/** A mistyped path would protect or hide nothing, and nobody would notice. */
export function checkPaths(drafts: BriefDraft[], sourceFiles: string[]): void {
  function check(key: string, path: string): void {
    const folder = `${path.replace(/\/$/, "")}/`;
    if (path === "kapso_evaluation" || sourceFiles.some((file) => file === path || file.startsWith(folder))) return;
    throw new InputError(
      `${key}: the repository has no ${quote(path)}. Give a path from its root, of files that git does not ignore.`,
    );
  }
  for (const { protect = [], holdout } of drafts) {
    for (const path of protect) check("protect", path);
    for (const path of holdout?.paths ?? []) check("holdout.paths", path);
  }
}

const positive = z.number().positive("it must be above zero.");
const upTo = (max: number): z.ZodInt => z.int(`write a whole number from 1 to ${max}.`).min(1).max(max);

// A draft from the library or the API has been through no reader.
const WithinLimits = Brief.extend({
  objective,
  evaluate: z.literal("").or(shellCommand),
  setup: shellCommand.nullable(),
  budget: z.object({
    iterations: upTo(maxIterations),
    timeMs: positive.nullable(),
    costUsd: positive.nullable(),
    until: z.number().nullable(),
  }),
  search: Brief.shape.search.extend({ lanes: upTo(maxLanes), patience: upTo(maxIterations).nullable() }),
  evaluation: Brief.shape.evaluation.extend({ timeoutMs: positive, repeats: upTo(maxRepeats).nullable() }),
  rules: listOf(rule),
  protect: listOf(repositoryPath, 1000),
  gates: listOf(shellCommand),
  holdout: z.object({ evaluate: shellCommand, paths: listOf(repositoryPath) }).nullable(),
  start: shellCommand.nullable(),
});

/** Null is a value, which lifts a limit. Undefined says nothing. */
function overlay<T extends object>(layers: T[]): Partial<T> {
  const stated = layers.flatMap(Object.entries).filter(([, value]) => value !== undefined);
  return Object.fromEntries(stated) as Partial<T>;
}
