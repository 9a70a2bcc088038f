import type { JSX } from "preact";

interface Row {
  label: string;
  value: string | null;
  /** A program's own text. */
  code?: boolean;
}

/** Labelled values, without the empty ones. */
export function Rows({ rows }: { rows: Row[] }): JSX.Element {
  return (
    <dl class="rows">
      {rows.map(
        ({ label, value, code }) =>
          value && (
            <div key={label}>
              <dt>{label}</dt>
              <dd class={code ? "code" : undefined}>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
