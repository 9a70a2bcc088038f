import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../lib/package-files.ts";

const docs = readdirSync(packageFile("docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

function withoutCodeBlocks(page: string): string {
  return readFileSync(packageFile(page), "utf8").replace(/^ *```.*?^ *```/gms, "");
}

/** The anchors that GitHub gives a page's headings. A repeated heading gets a number. */
function anchorsOf(page: string): string[] {
  const slugs = [...withoutCodeBlocks(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

function relativeLinksOf(page: string): { file: string; anchor?: string }[] {
  const prose = withoutCodeBlocks(page).replace(/`[^`]*`/g, "");
  return [...prose.matchAll(/(?:\]\(|src=")([^)"\s]+)/g)]
    .filter(([, target]) => !/^[a-z]+:/.test(target))
    .map(([, target]) => {
      const [path, anchor] = target.split("#");
      return { file: path ? posix.join(posix.dirname(page), path) : page, anchor };
    });
}

test.each(["README.md", "CONTRIBUTING.md", "examples/README.md", ...docs])("every link in %s resolves", (page) => {
  const broken = relativeLinksOf(page).filter(
    ({ file, anchor }) => !existsSync(packageFile(file)) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the index links to every page", () => {
  const index = "docs/README.md";
  const listed = [index, ...relativeLinksOf(index).map(({ file }) => file)];
  expect(docs.filter((page) => !listed.includes(page))).toEqual([]);
});
