// How a key of the brief is declared. Its stored form, its draft, its place in kapso.yaml and its limits follow from that.
import { z } from "zod";
import { section } from "../../lib/files/fields.ts";

export interface Key<Value = unknown, Draft = Value> {
  /** As the log holds it. With a default, a brief that was stored before the key existed still opens. */
  stored: z.ZodType<Value>;
  /** As the library or the flags give it. */
  draft: z.ZodType<Draft>;
  /** What a new brief must satisfy, since a draft from the library has been through no reader. */
  limits: z.ZodType;
  default?: Value;
  /** Absent for a key that kapso.yaml does not have. */
  file?: InFile<Value>;
  /** The keys of a section, which a later draft overrides one by one. */
  inner?: Keys;
}
export type Keys = Record<string, Key>;

interface InFile<Value> {
  /** Default: the key's own. */
  name?: string;
  about?: string;
  /** Reads what a person wrote. Default: the key's limits. */
  read?: z.ZodType;
  write?(value: Value): unknown;
}

export function key<Value, Draft = Value>(
  type: z.ZodType<Value>,
  given: Partial<Pick<Key<NoInfer<Value>, Draft>, "draft" | "limits" | "default" | "file">>,
): NoInfer<Key<Value, Draft>> {
  const { draft = type as unknown as z.ZodType<Draft>, limits = type, file } = given;
  const stored = given.default === undefined ? type : type.default(given.default as never);
  return {
    ...given,
    stored,
    draft,
    limits: given.default === null ? limits.nullable() : limits,
    file: file && { read: limits, ...file },
  };
}

export function sectionOf<Inner extends Keys>(inner: Inner): Key<ValuesOf<Inner>, Partial<DraftsOf<Inner>>> {
  return {
    inner,
    stored: z.object(shapeOf(inner, "stored")) as never,
    draft: z.object(shapeOf(inner, "draft")).partial() as never,
    limits: z.object(shapeOf(inner, "limits")),
    file: { read: fileSection(inner), write: (values) => toFile(inner, values) },
  };
}

type ValuesOf<All extends Keys> = { [Name in keyof All]: z.output<All[Name]["stored"]> };
type DraftsOf<All extends Keys> = { [Name in keyof All]: z.output<All[Name]["draft"]> };

export function shapeOf<All extends Keys, Form extends "stored" | "draft" | "limits">(
  keys: All,
  form: Form,
): { [Name in keyof All]: All[Name][Form] } {
  return Object.fromEntries(Object.entries(keys).map(([name, each]) => [name, each[form]])) as never;
}

export function defaultsOf(keys: Keys): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(keys).map(([name, each]) => [name, each.inner ? defaultsOf(each.inner) : each.default]),
  );
}

/** Reads keys as kapso.yaml spells them, and gives them under their own names. A blank one is left out. */
export function fileSection(keys: Keys, hints?: Record<string, string>): z.ZodType<Record<string, unknown>> {
  const inFile = Object.entries(keys).flatMap(([own, { file }]) => (file ? [{ own, name: own, ...file }] : []));
  const readers = inFile.map(({ name, read = z.never(), about }) => {
    return [name, about ? read.nullish().describe(about) : read.nullish()];
  });
  return section(Object.fromEntries(readers), hints).transform((written: Record<string, unknown>) =>
    Object.fromEntries(inFile.flatMap(({ own, name }) => (written[name] == null ? [] : [[own, written[name]]]))),
  );
}

/** What kapso.yaml must say to give these values. Undefined when all are the defaults. */
export function toFile(keys: Keys, values: Record<string, unknown>): object | undefined {
  const stated = Object.entries(keys).flatMap(([name, { file, default: usual }]) => {
    const value = values[name];
    if (!file || value === null || JSON.stringify(value) === JSON.stringify(usual)) return [];
    const written = file.write ? file.write(value) : value;
    return written === undefined ? [] : [[file.name ?? name, written]];
  });
  return stated.length > 0 ? Object.fromEntries(stated) : undefined;
}
