import type { ComponentChildren, JSX } from "preact";
import { useId } from "preact/hooks";

interface Props<Name> {
  names: readonly Name[];
  chosen: Name;
  onChoose(name: Name): void;
  children: ComponentChildren;
}

export function Tabs<Name extends string>({ names, chosen, onChoose, children }: Props<Name>): JSX.Element {
  const id = useId();

  function step(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = by && names.at((names.indexOf(chosen) + by) % names.length);
    if (!next) return;
    event.preventDefault();
    onChoose(next);
    document.getElementById(id + next)?.focus();
  }

  return (
    <>
      <div class="tabs" role="tablist" onKeyDown={step}>
        {names.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            id={id + name}
            aria-selected={name === chosen}
            tabIndex={name === chosen ? 0 : -1}
            onClick={() => onChoose(name)}
          >
            {name}
          </button>
        ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard has to reach it. */}
      <div key={chosen} class="tab-panel" role="tabpanel" aria-labelledby={id + chosen} tabIndex={0}>
        {children}
      </div>
    </>
  );
}
