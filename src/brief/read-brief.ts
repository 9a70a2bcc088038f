import { checkInput } from "../../config/files/check-input.ts";
import { choice, listOf, numeric, readWith, section } from "../../config/files/fields.ts";
import { parseYaml } from "../../config/files/parse-yaml.ts";
import { orNone } from "../../config/values/choice.ts";
import { readDuration } from "../../config/values/duration.ts";
import { readCount, readMoney, readNumber } from "../../config/values/number.ts";
import type { BriefDraft } from "./brief.ts";
import { maxIterations, objective, repositoryPath, rule, shellCommand } from "./fields.ts";

/** Reads a repository's `kapso.yaml`. A key that is absent or blank is left out of the draft. */
export function readBrief(bytes: Uint8Array, fileName: string): BriefDraft {
  const { budget, ...rest } = checkInput(BriefFile, parseYaml(bytes, fileName));
  return given({
    ...rest,
    budget: budget && given({ iterations: budget.iterations, timeMs: budget.time, costUsd: budget.cost_usd }),
  });
}

const direction = choice(["maximize", "minimize"], {
  maximise: "maximize",
  max: "maximize",
  minimise: "minimize",
  min: "minimize",
});

export const BriefFile = section({
  objective: objective.nullish().describe("What to achieve, in words."),
  evaluate: shellCommand.nullish().describe("The command that measures it. Its last `score: 0.83` line counts."),
  setup: shellCommand.nullish().describe("Run in each fresh checkout."),
  direction: direction.nullish().describe("Whether a higher or a lower score is better. Default: maximize."),
  target: numeric(orNone(readNumber)).nullish().describe("The score at which to stop."),
  budget: section({
    iterations: numeric((written) => readCount(written, maxIterations))
      .nullish()
      .describe("How many experiments. Default: 10."),
    time: readWith(orNone(readDuration)).nullish().describe("Working time, like 1h 30m."),
    cost_usd: numeric(orNone(readMoney)).nullish().describe("US dollars."),
  }).nullish(),
  rules: listOf(rule).nullish().describe("What every experiment must respect."),
  protect: listOf(repositoryPath).nullish().describe("Paths that no experiment may change. Default: kapso_evaluation."),
  gates: listOf(shellCommand).nullish().describe("Commands that must pass, or the candidate is invalid."),
  holdout: section({ evaluate: shellCommand, paths: listOf(repositoryPath) })
    .nullish()
    .describe("A second measure, whose paths never reach an agent."),
  start: shellCommand.nullish().describe("What deploy runs. It listens on $PORT."),
});

type Given<T> = { [Key in keyof T]?: NonNullable<T[Key]> };

function given<T extends object>(values: T): Given<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value != null)) as Given<T>;
}
