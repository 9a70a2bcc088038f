import type { ComponentChildren, JSX } from "preact";

/** A link to another site. An address that is not a web page's links nowhere. */
export function Outside({ url, children }: { url: string; children: ComponentChildren }): JSX.Element {
  return (
    <a href={/^https?:\/\//.test(url) ? url : undefined} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
