import { oneLine, plural } from "../text/clip.ts";
import { formatCost, formatScore } from "../words/format.ts";
import type { Row } from "./rows.ts";
import type { SolutionJson } from "./shapes.ts";
import { describeStop } from "./stop-words.ts";

/** A Solution as people read it. Rows with nothing to say are left out. */
export function solutionRows(solution: SolutionJson): Row[] {
  const { brief, branch, commit, experiments, experiments_total: total, error } = solution;
  const rows: [string, string | null][] = [
    ["Solution for", brief.objective],
    ["Campaign", `${solution.campaign} in ${solution.folder}`],
    ["Candidate", branch && `${branch} at ${commit?.slice(0, 12)}`],
    ["Score", scoreRow(solution)],
    ["Goal achieved", solution.goal_achieved ? "yes" : "no"],
    ["Stopped", [describeStop(solution), error?.cause, error?.fix].filter(Boolean).join("\n")],
    ["Experiments", experiments === total ? `${total}` : `${total} (${experiments} since the last resume)`],
    ["Sessions failed", failuresRow(solution)],
    ["Cost", costRow(solution)],
    ["Feedback", solution.feedback?.text ?? null],
  ];
  return rows.filter((row): row is Row => Boolean(row[1]));
}

function scoreRow({ score, baseline, brief }: SolutionJson): string | null {
  const beside = [
    baseline !== null && `baseline ${formatScore(baseline)}`,
    brief.target !== null && `target ${formatScore(brief.target)}`,
  ].filter(Boolean);
  if (score === null && baseline === null) return null;
  return `${score === null ? "none yet" : formatScore(score)}${beside.length > 0 ? ` (${beside.join(", ")})` : ""}`;
}

function failuresRow({ session_failures: failures }: SolutionJson): string {
  const groups = new Map<string, { count: number; error: string }>();
  for (const { module, host, error } of failures) {
    const name = `${module} on ${host}`;
    groups.set(name, { count: (groups.get(name)?.count ?? 0) + 1, error });
  }
  return [...groups].map(([name, { count, error }]) => `${count} × ${name}: ${oneLine(error, 160)}`).join("\n");
}

function costRow({ cost_usd, tokens }: SolutionJson): string | null {
  if (tokens.input + tokens.output === 0) return cost_usd === 0 ? null : formatCost(cost_usd);
  return `${formatCost(cost_usd)} (${plural(tokens.input, "token")} in, ${tokens.output} out)`;
}
