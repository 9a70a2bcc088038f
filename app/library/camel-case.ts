type Camel<Key> = Key extends `${infer Head}_${infer Tail}` ? `${Head}${Capitalize<Camel<Tail>>}` : Key;

/** Files and JSON use snake_case, and the TypeScript API camelCase. */
export type CamelCased<T> = T extends (infer Each)[]
  ? CamelCased<Each>[]
  : T extends object
    ? { [Key in keyof T as Camel<Key>]: CamelCased<T[Key]> }
    : T;

export function camelCased<T>(value: T): CamelCased<T> {
  if (Array.isArray(value)) return value.map(camelCased) as CamelCased<T>;
  if (typeof value !== "object" || value === null) return value as CamelCased<T>;
  const entries = Object.entries(value).map(([key, inner]) => [
    key.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase()),
    // These names are the caller's own, or the evaluation's.
    key === "callback_metrics" || key === "metrics" ? inner : camelCased(inner),
  ]);
  return Object.fromEntries(entries);
}
