import { FlaskConical } from "lucide-preact";
import type { JSX } from "preact";
import { useLocation, useSearch } from "wouter-preact";
import type { Job } from "../../../src/views/api-shapes.ts";
import type { ExperimentJson } from "../../../src/views/shapes.ts";
import { Empty } from "../parts/notes.tsx";
import { Section } from "../parts/page.tsx";
import { type CampaignView, campaignPath } from "../parts/places.ts";
import { Charts } from "./charts.tsx";
import { Baseline, Detail } from "./detail.tsx";
import { Tree } from "./tree.tsx";
import type { Progress } from "./use-progress.ts";

interface Props {
  path: string;
  job: Job;
  experiments: ExperimentJson[];
  progress: Progress;
}

/** The charts, the tree and one experiment. The address holds which, so that it can be shared. */
export function Experiments({ path, job, experiments, progress }: Props): JSX.Element {
  const [, go] = useLocation();
  const query = new URLSearchParams(useSearch());
  const tab = query.get("tab") ?? undefined;
  const session = query.get("session");
  const chosen = experimentToShow(experiments, query.get("experiment"));
  const open = (view: CampaignView): void =>
    go(campaignPath(job.status.id, { experiment: chosen?.number ?? "baseline", tab, ...view }), { replace: true });
  const choose = (number: number | null): void => open({ experiment: number ?? "baseline" });
  const selection = { status: job.status, experiments, chosen: chosen?.number ?? null, choose };

  return (
    <Section title="Experiments">
      {experiments.length === 0 ? (
        <Empty icon={FlaskConical} title="No experiment has begun">
          <p>The first one follows the measurement of the baseline.</p>
        </Empty>
      ) : (
        <>
          <Charts {...selection} />
          <div class="explorer">
            <Tree {...selection} />
            {chosen ? (
              <Detail
                path={path}
                job={job}
                outline={chosen}
                tab={tab}
                session={session}
                open={open}
                progress={progress}
              />
            ) : (
              <Baseline path={path} job={job} />
            )}
          </div>
        </>
      )}
    </Section>
  );
}

/** The one named, or else the one of most interest. Undefined is the baseline. */
function experimentToShow(experiments: ExperimentJson[], named: string | null): ExperimentJson | undefined {
  if (named === "baseline") return undefined;
  return (
    experiments.find(({ number }) => `${number}` === named) ??
    experiments.findLast(({ verdict }) => verdict === "under way") ??
    experiments.findLast(({ verdict }) => verdict === "new best") ??
    experiments.at(-1)
  );
}
