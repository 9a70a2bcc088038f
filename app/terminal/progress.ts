import { oneLine } from "../../lib/text/clip.ts";
import { formatDuration } from "../../lib/text/format.ts";
import { printable } from "../../lib/text/printable.ts";
import type { Update } from "../../src/views/updates.ts";
import type { Invocation } from "./invocation.ts";

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const frameMs = 100;

/** Terminal codes. With wrapping off, a line of wide characters is cut at the edge and can still be erased. */
const eraseLine = "\r\x1b[2K";
const wrapOff = "\x1b[?7l";
const wrapOn = "\x1b[?7h";

/** Plain lines anywhere. On a terminal, also one live line beneath them. */
export function showProgress({ screen, say, env }: Invocation): { update(update: Update): void; end(): void } {
  const isLive = screen.isTTY && env.TERM !== "dumb";
  let now = { phase: "", since: Date.now(), activity: "" };
  let frame = 0;

  const erase = (): void => {
    if (isLive) screen.write(eraseLine);
  };
  function draw(): void {
    if (!now.phase) return;
    const elapsed = formatDuration(Math.floor((Date.now() - now.since) / 1000) * 1000);
    const line = oneLine(
      printable(`${now.phase} · ${elapsed}  ${now.activity}`),
      Math.max(20, (screen.columns || 80) - 3),
    );
    screen.write(`${eraseLine}${wrapOff}${spinner[frame++ % spinner.length]} ${line}${wrapOn}`);
  }
  const timer = isLive ? setInterval(draw, frameMs) : undefined;

  return {
    update({ status, lines, activity }) {
      if (status.phase !== now.phase) now = { phase: status.phase, since: Date.now(), activity: "" };
      now.activity = activity ?? now.activity;
      if (lines.length > 0) erase();
      for (const line of lines) say(line);
    },
    end() {
      clearInterval(timer);
      erase();
    },
  };
}
