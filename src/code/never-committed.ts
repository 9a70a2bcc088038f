export const DATASETS = "kapso_datasets";

const MAX_FILE_BYTES = 100 * 1024 * 1024;
const ENV_FILE = /(^|\/)(\.env(\.[^/]*)?|[^/]+\.env)$/i;
const EXAMPLE = /(^|[/._-])(example|sample|template|tmpl|dist|defaults?|schema)([._-][^/]*)?$/i;

/** Why no commit may hold this file, or null. The record's reason names its folder, so that it is reported once. */
export function neverCommitted(path: string, size: number): { path: string; reason: string } | null {
  const record = /^(.*?\/)??\.kapso(\/|$)/i.exec(path);
  if (record) return { path: record[0], reason: "Kapso keeps its own record under that name" };
  if (ENV_FILE.test(path) && !EXAMPLE.test(path)) return { path, reason: "env files are never committed" };
  if (size > MAX_FILE_BYTES) return { path, reason: "over the limit of 100 MB a file" };
  if (path === DATASETS) return { path, reason: "it must be a folder" };
  return null;
}
