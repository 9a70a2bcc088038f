import { z } from "zod";
import { clip } from "../../lib/text/clip.ts";
import { parseJson } from "../../lib/text/json.ts";

/** What a harness's verifier made of a candidate. */
export const Verification = z.object({
  verdict: z.enum(["pass", "void"]),
  summary: z.string(),
  findings: z.array(z.string()),
});
export type Verification = z.infer<typeof Verification>;

const Printed = Verification.partial({ findings: true });
const example = '{"verdict": "pass", "summary": "What was checked", "findings": []}';
const limits = { text: 1000, findings: 20 };

/** Reads the JSON object that a verifier's output ends with. Earlier ones may be the candidate's, and never count. */
export function readVerification(stdout: string): Verification | { problem: string } {
  const printed = stdout.trimEnd();
  // On one line or indented over many, only the outermost brace starts a line.
  const last = printed.slice(printed.lastIndexOf("\n{") + 1);
  const { data, error } = Printed.safeParse(parseJson(last));
  if (!data) {
    const field = error.issues[0]?.path[0];
    const cause = field ? `gave no valid \`${String(field)}\`` : "did not end its output with a JSON object";
    return { problem: `The verifier ${cause}. It must print ${example} last, with a verdict of pass or void.` };
  }

  const { verdict, summary, findings = [] } = data;
  const rest = findings.length - limits.findings;
  const shown = findings.slice(0, limits.findings).map((finding) => clip(finding, limits.text));
  return { verdict, summary: clip(summary, limits.text), findings: rest > 0 ? [...shown, `And ${rest} more.`] : shown };
}
