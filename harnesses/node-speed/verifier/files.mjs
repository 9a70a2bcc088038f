import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const testFolder = /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|kapso_evaluation)\//;
const testFile = /(^|[/._-])(test|spec)\.[cm]?[jt]sx?$|(^|\/)test-[^/]+\.[cm]?js$|\.snap$/;
const testSettings = /(^|\/)((vitest|jest|ava)\.(config|setup)\.\w+|\.mocharc\.\w+|\.npmrc)$/;

/** Whether a file says what the tests are, or how they run. */
export function isTest(path) {
  return testFolder.test(path) || testFile.test(path) || testSettings.test(path);
}

export function filesIn(root, prefix = "") {
  return readdirSync(join(root, prefix), { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === "node_modules" || entry.name === ".git") return [];
    if (entry.isDirectory()) return filesIn(root, `${prefix}${entry.name}/`);
    return entry.isFile() ? [prefix + entry.name] : [];
  });
}

export function textOf(root, path) {
  return existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : null;
}

export function packageOf(root) {
  try {
    return JSON.parse(textOf(root, "package.json")) ?? {};
  } catch {
    return {};
  }
}
