import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

// Biome keeps the layers in order, and files out of cycles. It does not look at the folders inside a layer.
const layers = ["lib", "config", "src", "queue", "storage", "workers", "bots", "web", "app"];

function importsByFolder() {
  const graph = new Map<string, Set<string>>();
  const files = layers.flatMap((layer) =>
    readdirSync(layer, { recursive: true }).map((path) => join(layer, `${path}`)),
  );
  for (const file of files.filter((path) => /\.tsx?$/.test(path))) {
    const folder = dirname(file);
    for (const [, path] of readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]+\.tsx?)"/g)) {
      const target = dirname(join(folder, path));
      if (target !== folder) graph.set(folder, (graph.get(folder) ?? new Set()).add(target));
    }
  }
  return graph;
}

test("no folder imports one that imports it, however indirectly", () => {
  const graph = importsByFolder();
  const inCycles = [...graph.keys()].filter((folder) => {
    const reached = new Set(graph.get(folder));
    for (const each of reached) for (const next of graph.get(each) ?? []) reached.add(next);
    return reached.has(folder);
  });
  expect(graph.get("src/engine")).toContain("src/model");
  expect(inCycles).toEqual([]);
});
