import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useKeys } from "./keys.ts";

interface Props {
  children: ComponentChildren;
  /** Without it, the button submits its form. */
  onPress?: () => void;
  look?: "primary" | "danger" | "quiet";
  /** The key that presses it. */
  hotkey?: string;
  /** It keeps the focus while it cannot be pressed, which a disabled button would drop. */
  off?: boolean;
}

export function Button({ children, onPress, look, hotkey, off = false }: Props): JSX.Element {
  useKeys(hotkey && !off ? { [hotkey]: onPress } : {});
  return (
    <button
      type={onPress ? "button" : "submit"}
      class={`button ${look ?? ""}`}
      aria-disabled={off}
      aria-keyshortcuts={hotkey}
      onClick={(event) => (off ? event.preventDefault() : onPress?.())}
    >
      {children}
      {hotkey && <Key name={hotkey} />}
    </button>
  );
}

export function IconButton(props: { icon: LucideIcon; label: string; onPress(): void; off?: boolean }): JSX.Element {
  const { icon: Icon, label, onPress, off = false } = props;
  return (
    <button
      type="button"
      class="button quiet icon"
      aria-label={label}
      title={label}
      aria-disabled={off}
      onClick={off ? undefined : onPress}
    >
      <Icon size={16} />
    </button>
  );
}

function Key({ name }: { name: string }): JSX.Element {
  return (
    <span class="key" aria-hidden="true">
      {name}
    </span>
  );
}
