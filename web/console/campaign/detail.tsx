import type { JSX } from "preact";
import { formatCost, formatScore } from "../../../lib/text/format.ts";
import type { Job } from "../../../src/views/api-shapes.ts";
import type { ExperimentJson } from "../../../src/views/shapes.ts";
import { useAnswer } from "../hub/use-answer.ts";
import { Pending, Pill } from "../parts/notes.tsx";
import type { CampaignView } from "../parts/places.ts";
import { Rows } from "../parts/rows.tsx";
import { scoreOrDash } from "../parts/state-label.ts";
import { Tabs } from "../parts/tabs.tsx";
import { Changes } from "./changes.tsx";
import { MessageBox, Sessions } from "./conversation.tsx";
import { verdictTone } from "./selection.ts";
import type { Progress } from "./use-progress.ts";

interface Props {
  path: string;
  job: Job;
  /** The experiment without its long texts, shown until they have loaded. */
  outline: ExperimentJson;
  tab?: string;
  session: string | null;
  open(view: CampaignView): void;
  progress: Progress;
}

const tabs = ["feedback", "diff", "output", "conversation"] as const;

export function Baseline({ path, job: { status } }: Pick<Props, "path" | "job">): JSX.Element {
  return (
    <div class="detail">
      <header>
        <h3>Baseline</h3>
        <span class="faint">{scoreOrDash(status.baseline)}. The delivered change is against it.</span>
      </header>
      <Tabs names={["diff"]} chosen="diff" onChoose={() => {}}>
        <Changes path={`${path}/diff`} version={status.best_score} />
      </Tabs>
    </div>
  );
}

export function Detail({ path, job, outline, tab: asked, session, open, progress }: Props): JSX.Element {
  const { answer, problem } = useAnswer<ExperimentJson>(
    `${path}/experiments/${outline.number}`,
    JSON.stringify(outline),
  );
  const experiment = answer ?? outline;
  const { number, verdict, branch, commit, output } = experiment;
  const tab = tabs.find((name) => name === asked) ?? (verdict === "under way" ? "conversation" : "feedback");
  return (
    <div class="detail">
      <header>
        <h3>Experiment {number}</h3>
        <Pill tone={verdictTone(experiment)}>{verdict}</Pill>
        <code class="faint">{[branch, commit?.slice(0, 8)].filter(Boolean).join(" @ ")}</code>
      </header>
      <Tabs names={tabs} chosen={tab} onChoose={(name) => open({ tab: name })}>
        {tab === "feedback" && <Feedback {...experiment} />}
        {tab === "diff" && <Changes path={`${path}/diff?experiment=${number}`} version={commit} />}
        {tab === "output" &&
          answer &&
          (output ? <pre>{output}</pre> : <p class="pending">The evaluation has printed nothing.</p>)}
        {(tab === "output" || problem) && !answer && <Pending problem={problem} />}
        {tab === "conversation" && (
          <Sessions
            path={path}
            experiment={experiment}
            named={session}
            choose={(id) => open({ tab, session: id })}
            progress={progress}
          />
        )}
      </Tabs>
      {tab === "conversation" && <MessageBox job={job} />}
    </div>
  );
}

function Feedback(experiment: ExperimentJson): JSX.Element {
  const { score, claimed_score: claimed, holdout_score: holdout, parent, cost_usd: cost } = experiment;
  const differs = claimed !== null && scoreOrDash(claimed) !== scoreOrDash(score);
  const rows = [
    { label: "idea", value: experiment.idea },
    { label: "change", value: experiment.summary },
    { label: "measured", value: score === null ? null : formatScore(score) },
    { label: "claimed", value: differs ? formatScore(claimed) : null },
    { label: "hold-out", value: holdout === null ? null : formatScore(holdout) },
    { label: "problem", value: experiment.problem, code: true },
    { label: "feedback", value: experiment.feedback },
    { label: "parent", value: parent === null ? "the baseline" : `experiment ${parent}` },
    { label: "cost", value: formatCost(cost) },
  ];
  return <Rows rows={rows} />;
}
