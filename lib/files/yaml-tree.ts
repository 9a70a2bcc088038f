import { type Alias, isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { InputError, quote } from "../errors/input-error.ts";

export type Path = readonly PropertyKey[];

export interface YamlTree {
  /** Mappings, lists, text and null. An empty file is an empty mapping. */
  value: unknown;
  /** `file:line` of the entry at a path, or of the nearest one around it. */
  placeOf(path: Path): string;
}

/** Normalises a key that has several spellings. */
export type SpellKey = (key: string) => string;

interface Walk {
  text: string;
  spellKey: SpellKey;
  refuse(offset: number, problem: string): never;
  offsets: Map<string, number>;
  anchors: Map<string, { value: unknown; size: number }>;
  /** Values so far, counting an alias as all that it stands for. */
  size: number;
}

const maxValues = 50_000;

/** Turns parsed YAML into plain values, remembering where each was written. */
export function toTree(
  root: ParsedNode | null,
  text: string,
  placeAt: (offset: number) => string,
  spellKey: SpellKey,
): YamlTree {
  const refuse = (offset: number, problem: string): never => {
    throw new InputError(`${placeAt(offset)}: ${problem}`);
  };
  const walk: Walk = { text, spellKey, refuse, offsets: new Map(), anchors: new Map(), size: 0 };
  const placeOf = (path: Path): string => {
    const offset = walk.offsets.get(JSON.stringify(path));
    return offset === undefined && path.length > 0
      ? placeOf(path.slice(0, -1))
      : placeAt(offset ?? root?.range[0] ?? 0);
  };
  return { value: readNode(root, [], walk) ?? {}, placeOf };
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function readNode(node: ParsedNode | null, path: Path, walk: Walk): unknown {
  if (node === null) return null;
  if (isAlias(node)) return readAlias(node, walk);

  const before = walk.size++;
  let value: unknown;
  if (isScalar(node)) value = readScalar(node, walk);
  else if (isMap(node)) value = readMapping(node, path, walk);
  else {
    value = node.items.map((item, index) => {
      walk.offsets.set(JSON.stringify([...path, index]), item.range[0]);
      return readNode(item, [...path, index], walk);
    });
  }
  if (node.anchor) walk.anchors.set(node.anchor, { value, size: walk.size - before });
  return value;
}

function readAlias({ source, range: [offset] }: Alias.Parsed, walk: Walk): unknown {
  const anchor = walk.anchors.get(source);
  if (!anchor) walk.refuse(offset, `${quote(`*${source}`)} names no anchor above it. If it is text, put it in quotes.`);
  walk.size += anchor.size;
  if (walk.size > maxValues) walk.refuse(offset, `aliases expand to over ${maxValues} values. Use fewer of them.`);
  return anchor.value;
}

function readMapping(node: YAMLMap.Parsed, path: Path, walk: Walk): Record<string, unknown> {
  const entries = new Map<string, unknown>();
  for (const { key, value } of node.items) {
    const name = walk.spellKey(String(key));
    if (entries.has(name)) walk.refuse(key.range[0], `${quote(name)} is given twice. Keep one.`);
    if (name === "__proto__") walk.refuse(key.range[0], "`__proto__` cannot be a key. Choose another.");
    walk.offsets.set(JSON.stringify([...path, name]), key.range[0]);
    entries.set(name, readNode(value, [...path, name], walk));
  }

  const merged = [entries.get("<<")].flat();
  if (!merged.every(isMapping)) return Object.fromEntries(entries);
  entries.delete("<<");
  return Object.fromEntries([...merged.reverse().flatMap(Object.entries), ...entries]);
}

function readScalar({ value, type, range: [start, end] }: Scalar.Parsed, walk: Walk): unknown {
  if (typeof value !== "string" || type !== "PLAIN") return value;

  // Valid YAML that silently means something else: `[under 1,000 ms]` is two items, and `fix #12` is `fix`.
  const after = walk.text.slice(end, end + 30);
  if (/(^|\D)\d{1,6}$/.test(value) && /^,\d/.test(after)) {
    walk.refuse(start, `inside brackets, the comma after ${quote(value)} ends the value. Put the value in quotes.`);
  }
  if (/^ #\d/.test(after)) {
    walk.refuse(
      start,
      `the \`#\` after ${quote(value)} starts a comment. Put the value in quotes, or a space after the \`#\`.`,
    );
  }
  return /^“[^“”]*”$|^‘[^‘’]*’$/.test(value) ? value.slice(1, -1) : value;
}
