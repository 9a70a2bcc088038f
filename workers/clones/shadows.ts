import { posix } from "node:path";
import { readBlobs } from "./changes.ts";
import { git, readable, splitList } from "./git.ts";
import { PYTHON_LIBRARIES } from "./python-libraries.ts";

const PYTHON = /\.py$/;
const JAVASCRIPT = /\.[cm]?[jt]s$/;
const PYTHON_MANIFEST = /(^|\/)(requirements[^/]*\.txt|pyproject\.toml|environment\.ya?ml|Pipfile)$/;

/** A place where a new file or folder would answer an import. `stem` has no extension. */
interface Opening {
  stem: string;
  name: string;
}

/**
 * Returns a function that says which import of the protected code a new file would take over, if any. An import that
 * nothing answers yet is no such case: `import solution` may name the very file that the agent is to write.
 */
export async function shadowFinder(
  privateRepo: string,
  seed: string,
  isProtected: (path: string) => boolean,
): Promise<(added: string) => string | null> {
  const files = splitList(await git(privateRepo, ["ls-tree", "-r", "-z", seed])).map((line) => ({
    id: line.slice(12, 52),
    path: readable(line.slice(53)),
  }));
  const guarded = files.filter(({ path }) => isProtected(path));
  const programs = guarded.filter(({ path }) => PYTHON.test(path) || JAVASCRIPT.test(path));
  const manifests = files.filter(({ path }) => PYTHON_MANIFEST.test(path));

  const texts = new Map<string, string>();
  const ids = [...programs, ...manifests].map(({ id }) => id);
  for await (const [id, content] of readBlobs(privateRepo, ids)) texts.set(id, content.toString());
  const declared = manifests.flatMap(
    ({ id }) =>
      texts
        .get(id)
        ?.toLowerCase()
        .match(/[\w-]+/g) ?? [],
  );
  const libraries = new Set([...PYTHON_LIBRARIES, ...declared.map((name) => name.replaceAll("-", "_"))]);
  const guardedStems = new Set(
    guarded.flatMap(({ path }) => [stemOf(path), stemOf(path).replace(/\/(index|__init__)$/, "")]),
  );

  const openings = programs.flatMap(({ id, path }) => {
    const dir = posix.dirname(path);
    const text = texts.get(id) ?? "";
    return PYTHON.test(path) ? inPython(dir, text, libraries, guardedStems) : inJavaScript(dir, text, guardedStems);
  });
  return (added) => openings.find(({ stem }) => answers(added, stem))?.name ?? null;
}

/** A script's own folder comes before every library, and under `python -m` so does the top of the repository. */
function inPython(dir: string, text: string, libraries: Set<string>, guarded: Set<string>): Opening[] {
  const statements = [...text.matchAll(/(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))/gm)];
  const names = statements.flatMap(
    ([, from, list = ""]) => from ?? list.split(",").map((each) => /\w*/.exec(each.trim())?.[0] ?? ""),
  );
  return names
    .filter((name) => libraries.has(name.toLowerCase()) || guarded.has(posix.join(dir, name)))
    .flatMap((name) => [posix.join(dir, name), name].map((stem) => ({ stem, name })));
}

/** Node's own modules cannot be shadowed. A package can, from any `node_modules` above the importer. */
function inJavaScript(dir: string, text: string, guarded: Set<string>): Opening[] {
  const names = [...text.matchAll(/\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g)].map(
    ([, name = ""]) => name,
  );
  return names.flatMap((name) => {
    if (name.startsWith(".")) return guarded.has(posix.join(dir, name)) ? [{ stem: posix.join(dir, name), name }] : [];
    const [library = ""] = /^(@[^/]+\/)?[^/]+/.exec(name) ?? [];
    const above = [".", ...dir.split("/").map((_, index, all) => all.slice(0, index + 1).join("/"))];
    return above.map((folder) => ({ stem: posix.join(folder, "node_modules", library), name }));
  });
}

function answers(added: string, stem: string): boolean {
  if (!added.startsWith(stem)) return false;
  const rest = added.slice(stem.length);
  if (stem.includes("node_modules/") && rest.startsWith("/")) return true;
  return /^(\/__init__|\/index)?(\.(pyc?|[cm]?[jt]s|node|([\w-]+\.)?so))?$|^\/package\.json$/.test(rest);
}

function stemOf(path: string): string {
  return path.slice(0, path.length - posix.extname(path).length);
}
