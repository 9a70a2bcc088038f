/**
 * A message in a form that no service owns. Every string in it is plain text, whoever wrote it:
 * a renderer escapes it, and only a `mention` span can ping anyone.
 */
export interface Card {
  /** One line for notifications and clients that show no layout. */
  summary: string;
  parts: Part[];
  buttons?: Button[];
}

export type Part =
  | { kind: "text"; spans: Span[] }
  /** Small print. */
  | { kind: "note"; spans: Span[] }
  /** A labelled value of any length, set apart so that no value can pass for another row. */
  | { kind: "row"; label: string; value: string; code?: boolean }
  /** Short figures side by side. */
  | { kind: "figures"; figures: { label: string; value: string }[] };

/** Spans stay on one line: a renderer turns line breaks in them into spaces. */
export type Span =
  | string
  | { bold: string }
  | { code: string }
  /** A person's id on the service that the card goes to. */
  | { mention: string }
  | { link: string; label: string };

export interface Button {
  label: string;
  /** Ids only: ASCII, at most 100 characters, and unique on its card. It comes back when the button is pressed. */
  action: string;
  style?: "primary" | "danger";
}

export interface Form {
  /** Like a button's action. It comes back with the values. */
  action: string;
  title: string;
  submit: string;
  /** At most five, which is all that Discord shows. */
  fields: Field[];
}

export interface Field {
  name: string;
  label: string;
  hint?: string;
  value?: string;
  required?: boolean;
  multiline?: boolean;
}
