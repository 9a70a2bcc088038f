import { z } from "zod";
import { checkInput } from "../../config/files/check-input.ts";
import { listOf } from "../../config/files/fields.ts";
import { InputError } from "../../config/input-error.ts";
import { Brief, type BriefDraft } from "./brief.ts";
import { maxIterations, objective, repositoryPath, rule, shellCommand } from "./fields.ts";
import { namedFiles } from "./named-files.ts";

const defaults: BriefDraft = {
  setup: null,
  direction: "maximize",
  target: null,
  budget: { iterations: 10, timeMs: null, costUsd: null },
  rules: [],
  protect: ["kapso_evaluation"],
  gates: [],
  holdout: null,
  start: null,
};

/** Lays the drafts over the defaults, later ones on top. `sourceFiles` are paths from the repository's root. */
export function resolveBrief(drafts: BriefDraft[], sourceFiles: string[]): Brief {
  const layers = [defaults, ...drafts];
  const merged = { ...overlay(layers), budget: overlay(layers.map(({ budget }) => budget ?? {})) };
  if (!merged.objective) {
    throw new InputError(
      'The brief has no objective. Say what to achieve with --objective "…", or with `objective:` in kapso.yaml.',
    );
  }
  if (!merged.evaluate) {
    throw new InputError(
      "The brief has no evaluation. Give a command that prints a line like `score: 0.83` " +
        'with --evaluate "…", or with `evaluate:` in kapso.yaml.',
    );
  }

  const brief = checkInput(WithinLimits, { value: merged, placeOf: () => "The brief" });
  return {
    ...brief,
    protect: [...new Set([...brief.protect, "kapso.yaml", ...namedFiles(brief.evaluate, sourceFiles)])],
  };
}

const positive = z.number().positive("it must be above zero.");

// A draft from the library or the API has been through no reader.
const WithinLimits = Brief.extend({
  objective,
  evaluate: shellCommand,
  setup: shellCommand.nullable(),
  budget: z.object({
    iterations: z.int(`write a whole number from 1 to ${maxIterations}.`).min(1).max(maxIterations),
    timeMs: positive.nullable(),
    costUsd: positive.nullable(),
  }),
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
