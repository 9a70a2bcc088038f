import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId } from "preact/hooks";
import { fleet } from "../hub/fleet.ts";

interface Props {
  title: string;
  /** Beside the title. */
  aside?: ComponentChildren;
  /** Under the title. */
  lead?: ComponentChildren;
  /** At the far end of the title's line. */
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, aside, lead, tools, children }: Props): JSX.Element {
  const waiting = fleet.value?.inbox.total;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${title} · Kapso`;
  }, [title, waiting]);

  return (
    <>
      <header class="page-head">
        <h1>{title}</h1>
        {aside}
        <div class="tools">{tools}</div>
        {lead && <div class="lead">{lead}</div>}
      </header>
      {children}
    </>
  );
}

export function Section({ title, aside, tools, children }: Omit<Props, "lead">): JSX.Element {
  const id = useId();
  return (
    <section class="section" aria-labelledby={id}>
      <div class="section-head">
        <h2 id={id}>{title}</h2>
        {aside !== undefined && <span class="faint">{aside}</span>}
        <div class="tools">{tools}</div>
      </div>
      {children}
    </section>
  );
}
