export { InputError } from "../../lib/errors/input-error.ts";
export type { BriefDraft as Brief } from "../../src/brief/brief.ts";
export type { StatusJson as Status } from "../../src/views/shapes.ts";
export type { Deployment } from "./deployment.ts";
export type { Iteration, IterationEvaluator, Metrics } from "./evaluator.ts";
export { type Item, Kapso, type KapsoOptions, type ReplyOptions } from "./kapso.ts";
export type { BuildOptions } from "./options.ts";
export { Solution } from "./solution.ts";
