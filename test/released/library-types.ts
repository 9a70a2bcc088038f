// The compiler spells out the library's types as a union of lines, such as "Solution.score: number", in the
// declaration that it emits for this file. `Kapso.build(0)` is the first argument, and `Kapso.build()` the result.
import type * as library from "kapso-chatops";

type Leaf<T> = T extends string
  ? string extends T
    ? "string"
    : `'${T}'`
  : { [Name in keyof Named]: T extends Named[Name] ? Name : never }[keyof Named];

interface Named {
  number: number;
  boolean: boolean;
  null: null;
  // biome-ignore lint/suspicious/noConfusingVoidType: a function's result is either
  undefined: undefined | void;
  AbortSignal: AbortSignal;
  Solution: library.Solution;
  Status: library.Status;
  Item: library.Item;
}

type Lines<T, Path extends string> = unknown extends T
  ? `${Path}: unknown`
  : T extends unknown
    ? [Leaf<T>] extends [never]
      ? Inside<T, Path>
      : `${Path}: ${Leaf<T>}`
    : never;

type Inside<T, Path extends string> =
  T extends Promise<infer Result>
    ? Lines<Result, `${Path}.then`>
    : T extends (infer Each)[]
      ? Lines<Each, `${Path}[]`>
      : T extends (...args: infer Args) => infer Result
        ? Arguments<Args, Path> | Lines<Result, `${Path}()`>
        : { [Key in keyof T & string]: Lines<T[Key], `${Path}.${string extends Key ? "*" : Key}`> }[keyof T & string];

type Arguments<Args, Path extends string> = {
  [Key in Position]: Key extends keyof Args ? Lines<Args[Key], `${Path}(${Key})`> : never;
}[Position];
type Position = "0" | "1" | "2" | "3" | "4";

interface Exported {
  Brief: library.Brief;
  BuildOptions: library.BuildOptions;
  Deployment: library.Deployment;
  InputError: Pick<library.InputError, "message">;
  Item: library.Item;
  Iteration: library.Iteration;
  IterationEvaluator: library.IterationEvaluator;
  Kapso: library.Kapso;
  KapsoOptions: library.KapsoOptions;
  Metrics: library.Metrics;
  ReplyOptions: library.ReplyOptions;
  Solution: library.Solution;
  Status: library.Status;
  "new Kapso": (...args: ConstructorParameters<typeof library.Kapso>) => void;
  "static Kapso": Omit<typeof library.Kapso, "prototype">;
  "static Solution": Omit<typeof library.Solution, "prototype">;
}

declare function listOf<T>(): T[];

type All = { [Name in keyof Exported]: Inside<Exported[Name], Name> }[keyof Exported];

// The brackets make new strings. Without them, parts of the union are printed as the names of the types above.
export const lines = listOf<`<${All}>`>();
