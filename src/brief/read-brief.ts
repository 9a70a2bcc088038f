import type { z } from "zod";
import { checkInput } from "../../lib/files/check-input.ts";
import { choice, listOf, numeric, onOff, readWith, section, text } from "../../lib/files/fields.ts";
import { parseYaml } from "../../lib/files/parse-yaml.ts";
import type { YamlTree } from "../../lib/files/yaml-tree.ts";
import { orNone } from "../../lib/values/choice.ts";
import { readDuration } from "../../lib/values/duration.ts";
import { readCount, readMoney, readNumber } from "../../lib/values/number.ts";
import type { BriefDraft } from "./brief.ts";
import {
  maxGuards,
  maxIterations,
  maxLanes,
  maxRepeats,
  objective,
  pathPattern,
  readTarget,
  repositoryPath,
  rule,
  shellCommand,
  workdir,
} from "./fields.ts";
import { direction, given, metric, writtenGuard } from "./metric-fields.ts";

/** Reads a repository's `kapso.yaml`. A key that is absent or blank is left out of the draft. */
export function readBrief(bytes: Uint8Array, fileName: string): BriefDraft {
  return readBriefTree(parseYaml(bytes, fileName, { spellKey }));
}

/** People type `Objective` and `Cost USD` too. */
export function spellKey(key: string): string {
  return key.toLowerCase().replace(/[ -]/g, "_");
}

export function readBriefTree(tree: YamlTree): BriefDraft {
  const { budget, search, evaluation, cost, target, ...rest } = checkInput(BriefFile, tree);
  return given({
    ...rest,
    ...target,
    budget: budget && given({ iterations: budget.iterations, timeMs: budget.time, costUsd: budget.cost_usd }),
    search: search && given(search),
    evaluation:
      evaluation &&
      given({
        timeoutMs: evaluation.timeout,
        network: evaluation.network,
        exclusive: evaluation.exclusive,
        repeats: evaluation.repeats,
      }),
    cost,
  });
}

const amount = numeric(readNumber).refine((value) => value >= 0, "it cannot be below zero.");

const Cost = section({
  enabled: onOff.nullish().describe("Default: true."),
  estimator: shellCommand.nullish().describe("Prints what it would cost to evaluate the commit."),
  unit: text(20).nullish().describe("Default: usd."),
  cap_per_candidate: amount.nullish(),
  campaign_budget: amount.nullish(),
  weight: amount.nullish().describe("The score that one unit of cost is worth. Default: 0."),
})
  .refine(({ enabled, estimator }) => enabled === false || estimator, "it has no `estimator`. Give the command.")
  .transform(({ enabled, estimator, unit, cap_per_candidate: cap, campaign_budget: budget, weight }) =>
    enabled === false || !estimator
      ? null
      : {
          estimator,
          unit: unit ?? "usd",
          capPerCandidate: cap ?? null,
          campaignBudget: budget ?? null,
          weight: weight ?? 0,
        },
  );

const count = (max: number): z.ZodType<number> => numeric((written) => readCount(written, max));

const notTheRepositorys =
  "A repository cannot choose that. It belongs in the operator's config, $KAPSO_HOME/config.yaml.";
const hints = Object.fromEntries(
  ["agent", "agents", "approvals", "sandbox", "env_file"].map((key) => [key, notTheRepositorys]),
);

const briefKeys = {
  objective: objective.nullish().describe("What to achieve, in words."),
  evaluate: shellCommand.nullish().describe("The command that measures it."),
  metric: metric.nullish().describe("Which figure is the score. Default: the last `score: 0.83` line."),
  workdir: workdir.nullish().describe("The folder in which commands run. Default: the root."),
  setup: shellCommand.nullish().describe("Run in each fresh checkout."),
  direction: direction
    .nullish()
    .describe("Whether a higher or a lower score is better. Default: maximize, or for what Kapso measures minimize."),
  target: numeric(orNone(readTarget)).nullish().describe("The score at which to stop, like 0.85 or 100 ms."),
  budget: section({
    iterations: count(maxIterations).nullish().describe("How many experiments. Default: 10."),
    time: readWith(orNone(readDuration)).nullish().describe("Working time, like 1h 30m."),
    cost_usd: numeric(orNone(readMoney)).nullish().describe("US dollars."),
  }).nullish(),
  search: section({
    parent: choice(["best", "baseline", "weighted"])
      .nullish()
      .describe("What each experiment builds on. Default: best."),
    seed: numeric(readNumber).nullish().describe("For the weighted draw."),
    lanes: count(maxLanes).nullish().describe("Experiments side by side. Default: 1."),
    patience: numeric(orNone((written) => readCount(written, maxIterations)))
      .nullish()
      .describe("Stop after this many experiments in a row with no gain."),
  }).nullish(),
  evaluation: section({
    timeout: readWith(readDuration).nullish().describe("Default: 1h."),
    network: onOff.nullish().describe("Default: true."),
    exclusive: onOff.nullish().describe("Keeps other runs off the worker meanwhile. Default: false."),
    repeats: count(maxRepeats)
      .nullish()
      .describe("The fewest pairs of runs in the closing comparison. 1 measures once."),
  }).nullish(),
  cost: Cost.nullish().describe("For candidates that cost money to run."),
  rules: listOf(rule).nullish().describe("What every experiment must respect."),
  protect: listOf(pathPattern).nullish().describe("Paths and patterns that no experiment may change."),
  editable: listOf(pathPattern).nullish().describe("The only paths and patterns that an experiment may change."),
  guards: listOf(writtenGuard, maxGuards).nullish().describe("Other figures, which must stay within limits."),
  gates: listOf(shellCommand).nullish().describe("Commands that must pass, or the candidate is invalid."),
  holdout: section({ evaluate: shellCommand, paths: listOf(repositoryPath) })
    .nullish()
    .describe("A second measure, whose paths never reach an agent."),
  harness: text(60).nullish().describe("The name of a harness that the operator allows."),
  start: shellCommand.nullish().describe("What deploy runs. It listens on $PORT."),
};

export const BriefFile = section(briefKeys, hints);
