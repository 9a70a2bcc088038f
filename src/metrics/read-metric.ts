import { InputError, quote } from "../../lib/errors/input-error.ts";
import { oneLine } from "../../lib/text/clip.ts";
import { type Figure, figureIn, readFigure } from "./figure.ts";
import { type Metric, type Reading, type UsageName, usageOf, usageUnits } from "./metric.ts";
import type { NamedValue } from "./named-values.ts";
import { asWritten } from "./objects.ts";
import { maxLineLength, type Output, plainName } from "./output.ts";
import { lastMatch } from "./pattern.ts";
import { convert } from "./units.ts";

/** All that one run of a command gave. */
export interface Results {
  stdout: Output;
  stderr: Output;
  /** By the `file` of a metric. One that the command did not write is absent. */
  files: Map<string, Output>;
  usage: Partial<Record<UsageName, number>>;
}

export type Read = { figure: Figure; reading: Reading; warning?: string } | { problem: string };

type Source = Reading["sources"][number];
type Found = { source: Source; written: string; line: string; bare?: boolean };

/** A measurement keeps this many named figures, beside the score and the guards'. */
const maxFigures = 50;
const maxNameLength = 60;

const sourceNames = { stdout: "standard output", stderr: "standard error", file: "a file", kapso: "Kapso" };

/** What the outputs must keep for these metrics to be read. */
export function wantedBy(metrics: Metric[]): { names: string[]; paths: string[] } {
  return { names: ["score", ...metrics.map(({ name }) => name)], paths: metrics.flatMap(({ path }) => path ?? []) };
}

interface ReadOptions {
  /** How the baseline's was read. */
  fixed?: Reading | null;
  /** Also takes a `score` or a bare number, for a command whose only job is this figure. */
  mayBeUnnamed?: boolean;
  /** Masks secrets in what a message quotes, before that is cut short. */
  hide?(text: string): string;
}

/** Reads one figure, and never falls back on an earlier one. */
export async function readMetric(metric: Metric, results: Results, options: ReadOptions = {}): Promise<Read> {
  const { fixed = null, mayBeUnnamed = false, hide = String } = options;
  try {
    const all = await findAll(metric, results, mayBeUnnamed || plainName(metric.name) === "score", fixed);
    const found = fixed ? all.find(({ source }) => source === fixed.sources[0]) : all[0];
    if (!found) return { problem: missing(metric, results, all[0], fixed, hide) };

    const read = readFigure(hide(found.written), { hasDecimalPoint: /\d\.\d/.test(found.line) });
    const figure = inUnit(metric, read, fixed);
    const extra = all.find(({ source }) => fixed && !fixed.sources.includes(source));
    const warning =
      extra &&
      `It also printed ${quote(hide(extra.line))} on ${sourceNames[extra.source]}, as the baseline did not. That was ignored.`;
    const reading = { sources: all.map(({ source }) => source), bare: found.bare ?? false, unit: figure.unit };
    return { figure, reading, ...(warning && { warning }) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { problem: `The ${metric.name} was not read: ${error.message}` };
  }
}

/** Every figure that the run named, up to the limit. Where both streams have a name, standard output's counts. */
export function namedFigures(
  { stdout, stderr, files }: Results,
  hide: (text: string) => string = String,
): Record<string, Figure> {
  const figures = new Map<string, Figure>();
  for (const { name, written, line } of [stdout, stderr, ...files.values()].flatMap((output) => output.allNamed())) {
    if (figures.size >= maxFigures) break;
    if (figures.has(name) || name.length > maxNameLength || name === "__proto__") continue;
    const figure = figureIn(hide(written), { hasDecimalPoint: /\d\.\d/.test(line) });
    if (figure && hide(name) === name) figures.set(name, figure);
  }
  return Object.fromEntries(figures);
}

async function findAll(
  metric: Metric,
  results: Results,
  mayBeUnnamed: boolean,
  fixed: Reading | null,
): Promise<Found[]> {
  const usage = usageOf(metric);
  if (usage) {
    const value = results.usage[usage];
    return value === undefined ? [] : [{ source: "kapso", written: `${value} ${usageUnits[usage]}`, line: "" }];
  }
  const outputs: [Source, Output | undefined][] = metric.file
    ? [["file", results.files.get(metric.file)]]
    : [
        ["stdout", results.stdout],
        ["stderr", results.stderr],
      ];
  const all: Found[] = [];
  for (const [source, output] of outputs) {
    const found = output && (await findIn(metric, output, mayBeUnnamed));
    if (found === "unreadable" && (fixed ? fixed.sources[0] === source : all.length === 0)) {
      throw new InputError(`a line or an object that may hold it is cut short, or is over ${maxLineLength / 1e6} MB.`);
    }
    if (typeof found === "object") all.push({ source, ...found });
  }

  const [source, output] = outputs[0] as [Source, Output | undefined];
  const takesBare = fixed ? fixed.bare : all.length === 0 && (mayBeUnnamed || source === "file");
  if (!takesBare || metric.pattern || metric.path) return all;
  const written = output?.text().trim() ?? "";
  return /^\S{1,60}( \S{1,20})?$/.test(written) && /^[-+]?\.?\d/.test(written)
    ? [{ source, written, line: written, bare: true }]
    : [];
}

async function findIn(
  { name, pattern, path }: Metric,
  output: Output,
  mayBeUnnamed: boolean,
): Promise<Pick<Found, "written" | "line"> | "unreadable" | undefined> {
  if (pattern) {
    const match = await lastMatch(pattern, output.text());
    return match ? { written: match.group, line: match.line } : undefined;
  }
  if (!path) return output.named(name) ?? (mayBeUnnamed ? output.named("score") : undefined);
  const found = output.atPath(path);
  return typeof found === "object" ? { written: asWritten(found.value), line: "" } : found;
}

function inUnit({ unit: declared }: Metric, { value, unit: printed }: Figure, fixed: Reading | null): Figure {
  const from = printed ?? declared ?? null;
  // A bare multiple, as in `12.5k`, is part of the number.
  const own = convert(1, from, null) === null ? from : null;
  const unit = fixed ? fixed.unit : (declared ?? own);
  const converted = convert(value, from, unit) ?? (own === null && declared ? convert(value, from, null) : null);
  if (converted !== null) return { value: converted, unit };
  const words = (of: string | null): string => (of === null ? "has no unit" : `is in ${quote(of)}`);
  throw new InputError(`it ${words(from)}, and ${fixed ? "the baseline's" : "the brief's `unit`"} ${words(unit)}.`);
}

function missing(
  metric: Metric,
  results: Results,
  elsewhere: Found | undefined,
  fixed: Reading | null,
  hide: (text: string) => string,
): string {
  const { name, pattern, path, file } = metric;
  if (elsewhere && fixed?.sources[0]) {
    const [was, is] = [sourceNames[fixed.sources[0]], sourceNames[elsewhere.source]];
    return `The evaluation printed no ${name} on ${was}, where the baseline's was. The one on ${is} does not count.`;
  }
  if (file && !results.files.has(file)) return `The evaluation did not write ${quote(file)}.`;
  const where = file ? quote(file) : "its output";
  if (pattern) return `The evaluation gave no ${name}: nothing in ${where} matches ${quote(pattern)}.`;
  if (path) return `The evaluation gave no ${name}: no JSON in ${where} has the path ${quote(path)}.`;
  if (fixed?.bare) return `The evaluation printed no ${name}. The baseline's output was one number and nothing else.`;
  const hint = nearMiss(name, results, hide) ?? `It must print a line like \`${name}: 0.83\` or {"${name}": 0.83}.`;
  return `The evaluation printed no ${name}. ${hint}`;
}

/** Quotes the line that comes closest, with the `metric` that would read it. */
function nearMiss(name: string, { stdout, stderr }: Results, hide: (text: string) => string): string | null {
  const isAlike = (text: string): boolean => plainName(text).includes(plainName(name));
  const named = [stdout, stderr]
    .flatMap((output) => output.allNamed())
    .filter(({ written, line }) => figureIn(written) && hide(line) === line);
  const suggest = (found: NamedValue): string =>
    `It printed ${quote(found.line)}, which \`metric: ${found.name}\` reads.`;
  const alike = named.findLast((found) => isAlike(found.name));
  if (alike) return suggest(alike);

  const lines = [stderr, stdout].flatMap((output) => output.text().slice(-20_000).split("\n"));
  const line = lines.findLast((each) => each.length < 300 && isAlike(each) && /\d/.test(each));
  if (!line) return named[0] ? suggest(named[0]) : null;
  const word = name.replace(/[^\p{L}\d_ ]/gu, ".");
  const spelled = new RegExp(word, "iu").exec(line)?.[0] ?? word;
  const metric = `metric: { name: ${name}, pattern: '${spelled}\\D*?(-?[\\d.]+)' }`;
  return `It printed ${quote(oneLine(hide(line), 200))}. If the number after that word is the one, write \`${metric}\`.`;
}
