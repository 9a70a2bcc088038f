import { posix } from "node:path";
import { z } from "zod";
import { InputError, quote } from "../../lib/errors/input-error.ts";
import { checkInput } from "../../lib/files/check-input.ts";
import { listOf } from "../../lib/files/fields.ts";
import type { Guard } from "../metrics/metric.ts";
import { defaultMetric, usageOf } from "../metrics/metric.ts";
import { Brief, type BriefDraft } from "./brief.ts";
import {
  maxGuards,
  maxIterations,
  maxLanes,
  maxRepeats,
  objective,
  pathPattern,
  repositoryPath,
  rule,
  shellCommand,
  workdir,
} from "./fields.ts";
import { guard, metric } from "./metric-fields.ts";
import type { Scripts } from "./npm-scripts.ts";
import { matcherFor } from "./paths.ts";
import { withProtection } from "./protection.ts";

const defaults: BriefDraft = {
  setup: null,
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
export function resolveBrief(
  drafts: BriefDraft[],
  sourceFiles: string[],
  { mayDraft = false, scripts = {} }: { mayDraft?: boolean; scripts?: Scripts } = {},
): Brief {
  // A target that is given again does not keep the unit of the one before.
  const layers = [defaults, ...drafts].map((each) =>
    each.target === undefined ? each : { targetUnit: null, ...each },
  );
  const list = <Key extends keyof NonNullable<BriefDraft["add"]>>(key: Key): unknown[] =>
    layers.reduce<unknown[]>((all, layer) => [...(layer[key] ?? all), ...(layer.add?.[key] ?? [])], []);
  const inner = (key: "budget" | "search" | "evaluation"): object => overlay(layers.map((layer) => layer[key] ?? {}));
  const merged = {
    ...overlay(layers),
    budget: inner("budget"),
    search: inner("search"),
    evaluation: inner("evaluation"),
    gates: [...new Set(list("gates"))],
    guards: list("guards"),
    protect: list("protect"),
    rules: list("rules"),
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

  const { direction, ...brief } = checkInput(WithinLimits, { value: merged, placeOf: () => "The brief" });
  checkNames(brief);
  const usual = brief.metric && usageOf(brief.metric) ? "minimize" : "maximize";
  return withProtection(Brief.parse({ ...brief, direction: direction ?? usual }), sourceFiles, scripts);
}

/** A mistyped path would protect or hide nothing, and nobody would notice. */
export function checkPaths(drafts: BriefDraft[], sourceFiles: string[]): void {
  const folder = drafts.findLast((draft) => draft.workdir !== undefined)?.workdir ?? ".";
  const has = (path: string): boolean => sourceFiles.some(matcherFor([posix.normalize(path)]));

  function check(key: string, path: string): void {
    if (path === "kapso_evaluation" || has(path)) return;
    const within = posix.join(folder, path);
    const fix = has(within)
      ? `Paths start at its root, so write \`${within}\`.`
      : "Give a path from its root, of files that git does not ignore.";
    throw new InputError(`${key}: the repository has no ${quote(path)}. ${fix}`);
  }

  if (folder !== ".") check("workdir", folder);
  for (const { protect = [], add, holdout, editable = [] } of drafts) {
    for (const path of [...protect, ...(add?.protect ?? [])]) check("protect", path);
    for (const path of holdout?.paths ?? []) check("holdout.paths", path);
    // An editable file may be one that is still to be written, so only a near miss is refused.
    for (const path of editable) if (!has(path) && has(posix.join(folder, path))) check("editable", path);
  }
}

/** A measurement keeps its figures by name. */
function checkNames({ metric: score, guards }: Pick<Brief, "metric" | "guards">): void {
  const readers = new Map<string, string>();
  const all: Guard[] = [score ?? defaultMetric, ...guards];
  for (const { name, pattern, file, path, unit, evaluate } of all) {
    const reader = JSON.stringify([pattern, file, path, unit, evaluate]);
    if ((readers.get(name) ?? reader) !== reader) {
      throw new InputError(`guards: two figures that are read differently are both named ${quote(name)}. Rename one.`);
    }
    readers.set(name, reader);
  }
}

const positive = z.number().positive("it must be above zero.");
const upTo = (max: number): z.ZodInt => z.int(`write a whole number from 1 to ${max}.`).min(1).max(max);

// A draft from the library or the API has been through no reader.
const WithinLimits = Brief.extend({
  objective,
  evaluate: z.literal("").or(shellCommand),
  setup: shellCommand.nullable(),
  direction: Brief.shape.direction.optional(),
  metric: metric.nullable().default(null),
  guards: listOf(guard, maxGuards),
  editable: listOf(pathPattern).default([]),
  workdir: workdir.nullable().default(null),
  budget: z.object({
    iterations: upTo(maxIterations),
    timeMs: positive.nullable(),
    costUsd: positive.nullable(),
    until: z.number().nullable(),
  }),
  search: Brief.shape.search.extend({ lanes: upTo(maxLanes), patience: upTo(maxIterations).nullable() }),
  evaluation: Brief.shape.evaluation.extend({ timeoutMs: positive, repeats: upTo(maxRepeats).nullable() }),
  rules: listOf(rule),
  protect: listOf(pathPattern, 1000),
  gates: listOf(shellCommand),
  holdout: z.object({ evaluate: shellCommand, paths: listOf(repositoryPath) }).nullable(),
  start: shellCommand.nullable(),
});

/** Null is a value, which lifts a limit. Undefined says nothing. */
function overlay<T extends object>(layers: T[]): Partial<T> {
  const stated = layers.flatMap(Object.entries).filter(([, value]) => value !== undefined);
  return Object.fromEntries(stated) as Partial<T>;
}
