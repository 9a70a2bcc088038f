import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packageFile } from "../../lib/package-files.ts";

const read = (path: string) => readFileSync(packageFile(path), "utf8");

/** A section has a row for each of its keys. A key that also takes a plain value, as `metric` does, has one row. */
function keysOf(section): string[] {
  return Object.entries<{ anyOf?: { properties?: object }[] }>(section.properties).flatMap(([key, { anyOf }]) => {
    const inner = anyOf?.find((form) => form.properties);
    return inner ? keysOf(inner).map((name) => `${key}.${name}`) : [key];
  });
}

test("the table in docs/brief.md names exactly the keys of the brief's schema", () => {
  const table = read("docs/brief.md").split("\n## Keys\n")[1].split("\n## ")[0];
  const firstColumn = table.match(/^\|[^|]*/gm).join("");
  const documented = [...firstColumn.matchAll(/`([^`]+)`/g)].map(([, key]) => key);

  expect(documented.sort()).toEqual(keysOf(JSON.parse(read("config/brief.schema.json"))).sort());
});
