import type { z } from "zod";
import { InputError } from "../errors/input-error.ts";
import { isMapping, type Path, type YamlTree } from "./yaml-tree.ts";

type Issue = z.core.$ZodIssue;

/** Checks input against a schema, and reports one mistake with its place. */
export function checkInput<T>(schema: z.ZodType<T>, { value, placeOf }: YamlTree): T {
  const result = schema.safeParse(value, { reportInput: true, error: describeWrongType });
  if (result.success) return result.data;

  // A misspelt key is also reported as a missing one, and the misspelling is the more useful error.
  const issues = result.error.issues.flatMap(narrow);
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue);
  const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  throw new InputError([placeOf(path), nameOf(path), issue.message].filter(Boolean).join(": "));
}

/** Of a union's issues, keeps those of the variant that the writer was using. */
function narrow(issue: Issue): Issue[] {
  if (issue.code === "invalid_key") return issue.issues.map((inner) => ({ ...inner, path: issue.path }));
  if (issue.code !== "invalid_union") return [issue];

  const forms = issue.errors.map((issues) => issues.flatMap(narrow));
  const meant = forms.find((issues) => issues.some(({ code, path }) => code !== "invalid_type" || path.length > 0));
  return (meant ?? forms[0] ?? []).map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
}

function describeWrongType(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === undefined || issue.input === null) return "it has no value. Give it one.";
  switch (issue.expected) {
    case "object":
    case "record":
      return "expected keys and values. Write each as `key: value`, with a space after the colon.";
    case "array":
      return "expected a list. Write it as `[a, b]`, or one `- item` to a line.";
    case "string":
      return isMapping(issue.input)
        ? "expected one value, but found keys. If it is text that holds `: `, put it in quotes."
        : "expected one value. If it is text that starts with `[`, put it in quotes.";
    default:
      return `expected a ${issue.expected}.`;
  }
}

function nameOf(path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step).slice(0, 60)}`));
  return steps.join("").slice(1);
}
