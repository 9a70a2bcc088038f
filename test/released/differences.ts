/** Says of a key whether its value is fixed, only has to keep its type, or is free to change. */
export type Strictness = (key: string) => "value" | "type" | "free";

/** What the present value has lost or changed of the recorded one. It may have more keys, and more members in any order. */
export function differences(
  recorded: unknown,
  present: unknown,
  strictness: Strictness,
  path = "",
  key = "",
): string[] {
  const fixed = strictness(key);
  const isContainer = typeof recorded === "object" && recorded !== null;
  if (fixed === "free" && !isContainer) return [];
  if (present === undefined) return [`${path} is gone`];
  if (fixed === "type" && recorded === null) return [];
  if (typeOf(recorded) !== typeOf(present) || (fixed === "value" && !isContainer && !isSame(recorded, present))) {
    return [`${path} was ${brief(recorded)}, and is ${brief(present)}`];
  }
  if (!isContainer) return [];
  if (!Array.isArray(recorded)) {
    return Object.entries(recorded).flatMap(([name, value]) =>
      differences(value, present[name], strictness, path ? `${path}.${name}` : name, name),
    );
  }
  return recorded.flatMap((member, index) => {
    const tries = (present as unknown[]).map((each) => differences(member, each, strictness, `${path}[${index}]`, key));
    if (tries.some((found) => found.length === 0)) return [];
    const sameIndex = typeof member === "object" ? tries[index] : undefined;
    return sameIndex ?? [`${path} has lost ${brief(member)}`];
  });
}

/** A mean may be summed in another order. */
function isSame(a: unknown, b: unknown) {
  return a === b || (typeof a === "number" && Math.abs(a - (b as number)) < 1e-9);
}

function typeOf(value: unknown) {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

function brief(value: unknown) {
  return JSON.stringify(value).slice(0, 120);
}
