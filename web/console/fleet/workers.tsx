import type { JSX } from "preact";
import type { Fleet } from "../../api/shapes.ts";
import { Problem } from "../parts/notes.tsx";
import { Section } from "../parts/page.tsx";

export function Workers({ fleet: { queues, workers, stopped } }: { fleet: Fleet }): JSX.Element {
  const machinesOn = (name: string): string =>
    [...new Set(workers.filter(({ queue }) => queue === name).map(({ machine }) => machine))].join(", ");

  return (
    <Section title="Workers">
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
          {queues.filter(isInUse).map(({ name, workers: count, active, waiting }) => (
            <tr key={name}>
              <td>
                <span class={`dot ${active > 0 ? "live" : count === 0 && waiting > 0 ? "bad" : "plain"}`} /> {name}
              </td>
              <td class="faint">{machinesOn(name) || "none"}</td>
              <td class="figure">{count}</td>
              <td class="figure">{active}</td>
              <td class="figure">{waiting}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

/** The queue of a chat service that nobody has set up is no news. */
function isInUse({ name, workers, waiting }: Fleet["queues"][number]): boolean {
  return workers + waiting > 0 || name === "sessions" || name === "evaluations";
}
