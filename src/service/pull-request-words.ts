import { solutionRows } from "../record/explain.ts";
import { resultReport } from "../record/report.ts";
import { alignRows, type Row } from "../record/rows.ts";
import type { SolutionJson } from "../record/shapes.ts";
import { clip, oneLine } from "../text/clip.ts";

interface Carried {
  base: string;
  onSource: boolean;
  leftOut: { path: string; why: keyof typeof reasons }[];
}

const reasons = {
  dataset: "Left out, as datasets",
  holdout: "Left out, to keep the hold-out as it is",
  submodule: "Not carried, as changes inside a submodule",
  lfs: "Not carried, as LFS files",
};

const mostNamed = 50;
/** GitHub takes 65,536 characters. */
const longestPart = 25_000;

export function describePull(solution: SolutionJson): {
  title: string;
  message: string;
  body(carried: Carried): string;
} {
  const { campaign, brief } = solution;
  const title = oneLine(brief.objective.split("\n")[0] || campaign, 100);
  // The campaign's row holds a path on the hub.
  const rows = solutionRows(solution).filter(([label]) => label !== "Campaign");
  const measured: Row[] = [...rows, ["Measured by", brief.evaluate]];
  return {
    title,
    message: `${title}\n\n${alignRows(rows.filter(([label]) => label === "Score"))}\n\nKapso-Campaign: ${campaign}\n`,
    body(carried) {
      const differences = leftOutLines(carried).join("\n");
      return [
        `The result of Kapso's campaign \`${campaign}\`.`,
        asCode([...resultReport(solution), "", alignRows(measured)].join("\n")),
        ...(differences ? ["This branch differs from what was measured:", asCode(differences)] : []),
      ].join("\n\n");
    },
  };
}

export function leftOutLines({ base, onSource, leftOut }: Carried): string[] {
  const lines = Object.entries(reasons).flatMap(([reason, words]) => {
    const paths = leftOut.filter(({ why }) => why === reason).map(({ path }) => oneLine(path, 200));
    const more = paths.length > mostNamed ? ` and ${paths.length - mostNamed} more` : "";
    return paths.length > 0 ? [`${words}: ${paths.slice(0, mostNamed).join(", ")}${more}.`] : [];
  });
  const moved = `The commit that the campaign started from is on no branch there, so the change was applied to ${base}.`;
  return onSource ? lines : [moved, ...lines];
}

/** In a fence that it cannot close, an agent's text mentions nobody and links to nothing. */
function asCode(whole: string): string {
  const text = clip(whole, longestPart).replace(/`{20,}/g, "```");
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}
