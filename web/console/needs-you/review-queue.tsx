import { GitPullRequest } from "lucide-preact";
import type { JSX } from "preact";
import { Link } from "wouter-preact";
import type { Reviews } from "../../../src/views/api-shapes.ts";
import { useAnswer } from "../hub/use-answer.ts";
import { ExternalLink } from "../parts/button.tsx";
import { Pending, Problem } from "../parts/notes.tsx";
import { Section } from "../parts/page.tsx";
import { campaignPath } from "../parts/places.ts";
import { Ago, minute } from "../parts/time.tsx";

export function ReviewQueue(): JSX.Element {
  const { answer, problem } = useAnswer<Reviews>("/api/reviews", Math.floor(minute.value / 5));
  return (
    <Section title="Review queue" aside={answer?.reviews.length || undefined}>
      {answer ? <Problem text={answer.problem} /> : <Pending problem={problem} />}
      {answer?.reviews.length === 0 && !answer.problem && <p class="none">No pull request waits for a review.</p>}
      <ul class="list">
        {answer?.reviews.map(({ title, url, repository, number, job, opened_at }) => (
          <li key={url} class="line">
            <span class="kind-mark good">
              <GitPullRequest size={16} />
            </span>
            <span class="two-lines">
              <ExternalLink url={url}>{title}</ExternalLink>
              <small>
                {repository} #{number}
              </small>
            </span>
            <Link href={campaignPath(job)}>{job}</Link>
            <Ago at={opened_at} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
