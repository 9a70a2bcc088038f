import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./button.tsx";
import { useKeys } from "./keys.ts";

interface Props {
  question: string | null;
  confirmLabel: string;
  off: boolean;
  onYes(): void;
  onNo(): void;
}

/** An inline confirmation. The focus goes to the question, so a second Enter confirms nothing. */
export function Confirm({ question, confirmLabel, off, onYes, onNo }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.focus(), []);
  useKeys({ Escape: onNo });
  return (
    <div class="confirm" ref={box} tabIndex={-1}>
      <p role="alert">{question}</p>
      <div class="buttons">
        <Button look="danger" hotkey="y" off={off} onPress={onYes}>
          Yes, {confirmLabel.charAt(0).toLowerCase() + confirmLabel.slice(1)}
        </Button>
        <Button look="quiet" onPress={onNo}>
          Cancel
        </Button>
      </div>
    </div>
  );
}
