import type { JSX } from "preact";
import type { Fleet } from "../../../src/views/api-shapes.ts";
import { me } from "../hub/session.ts";
import { Problem, type Tone } from "../parts/notes.tsx";
import { Section } from "../parts/page.tsx";

type Queue = Fleet["queues"][number];

export function Workers({ fleet: { queues, workers, stopped } }: { fleet: Fleet }): JSX.Element {
  const machinesOn = (name: string): string =>
    [...new Set(workers.filter(({ queue }) => queue === name).map(({ machine }) => machine))].join(", ");

  return (
    <Section title="Workers" tools={me.value?.role === "admin" && <a href="/api/queues/">Open Bull Board</a>}>
      {stopped.map(({ item, title, cause }) => !item && <Problem key={title} text={`${title}\n${cause}`} />)}
      <table class="table workers">
        <thead>
          <tr>
            <th>Queue</th>
            <th>Machines</th>
            <th class="figure">Workers</th>
            <th class="figure">Active</th>
            <th class="figure">Waiting</th>
          </tr>
        </thead>
        <tbody>
          {queues.filter(isInUse).map((queue) => (
            <tr key={queue.name}>
              <td>
                <span class={`dot ${toneOf(queue)}`} /> {queue.name}
              </td>
              <td class="faint">{machinesOn(queue.name) || "none"}</td>
              <td class="figure">{queue.workers}</td>
              <td class="figure">{queue.active}</td>
              <td class="figure">{queue.waiting}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

function toneOf({ workers, active, waiting }: Queue): Tone {
  if (active > 0) return "live";
  return workers === 0 && waiting > 0 ? "bad" : "plain";
}

/** Hides the queue of a chat service that is not set up. */
function isInUse({ name, workers, waiting }: Queue): boolean {
  return workers + waiting > 0 || name === "sessions" || name === "evaluations";
}
