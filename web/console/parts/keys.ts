import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

type Bindings = Record<string, (() => void) | undefined>;

const chordMs = 1500;
const active = new Set<{ current: Bindings }>();
let chordUntil = 0;

/** Speech input can type stray letters, so the single keys can be turned off. */
export const keysAreOn = signal(localStorage.getItem("keys") !== "off");

export function turnKeys(on: boolean): void {
  keysAreOn.value = on;
  localStorage.setItem("keys", on ? "on" : "off");
}

/** Binds keys while the component shows. A name is a `KeyboardEvent.key`, or a chord such as `g i`. */
export function useKeys(bindings: Bindings): void {
  const latest = useRef(bindings);
  latest.current = bindings;
  useLayoutEffect(() => {
    active.add(latest);
    return () => void active.delete(latest);
  }, []);
}

addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  const name = event.timeStamp < chordUntil ? `g ${event.key}` : event.key;
  chordUntil = name === "g" ? event.timeStamp + chordMs : 0;
  // A held key may repeat navigation, but must never decide one card after another.
  if (event.repeat && !/^(j|k|Arrow\w+)$/.test(name)) return;
  const run = [...active].map(({ current }) => current[name]).findLast(Boolean);
  if (!run) return;
  event.preventDefault();
  run();
});

function isShortcut({ target, ctrlKey, metaKey, altKey, defaultPrevented }: KeyboardEvent): boolean {
  if (!keysAreOn.value || defaultPrevented || ctrlKey || metaKey || altKey) return false;
  if (document.querySelector("dialog[open]")) return false;
  return !(target instanceof Element && target.matches("textarea, select, input:not([type=checkbox])"));
}
